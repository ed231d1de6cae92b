import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  look?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
}

export function Button({ look = "plain", icon: Icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className="button" data-look={look} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button look="quiet" data-icon aria-label={label} title={label} {...rest} />;
}

/** One choice among a few, all in sight. */
export function Segmented<Value extends string>(props: {
  label: string;
  title?: string;
  value: Value;
  options: [value: Value, label: string][];
  onChange: (value: Value) => void;
}) {
  return (
    <div className="segmented" role="group" aria-label={props.label} title={props.title}>
      {props.options.map(([value, label]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => props.onChange(value)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

export function SelectedCount({ count, onClear }: { count: number; onClear: () => void }) {
  return (
    <span className="inline grow">
      <strong>{count} selected</strong>
      <Button look="quiet" onClick={onClear}>
        Clear
      </Button>
    </span>
  );
}
