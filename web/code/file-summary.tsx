import { signedInUrl } from "../api/client.ts";
import { formatBytes, shortId } from "../ui/format.ts";
import { Unavailable } from "../ui/unavailable.tsx";
import {
  describeMode,
  type FileChange,
  type FileVersion,
  formOf,
  imageType,
  storedRefs,
} from "./file-facts.ts";

/** A change that has no lines to show. */
export function FileSummary({ file }: { file: FileChange }) {
  if (formOf(file) !== "image") {
    return (
      <div className="file-summary">
        <p>{describe(file)}</p>
        {formOf(file) === "binary" && <Unavailable refs={storedRefs(file)} />}
      </div>
    );
  }
  return (
    <div className="images">
      <Picture label="Before" path={file.oldPath ?? file.path} version={file.before} />
      <Picture label="After" path={file.path} version={file.after} />
    </div>
  );
}

function describe(file: FileChange): string {
  const both = (show: (version: FileVersion) => string) =>
    [file.before, file.after].map((version) => (version ? show(version) : "nothing")).join(" → ");
  const sizes = both(({ size }) => formatBytes(size));

  switch (formOf(file)) {
    case "submodule":
      return `Submodule: ${both(({ mode, hash }) => (mode === "160000" ? `commit ${shortId(hash)}` : "a file"))}`;
    case "huge":
      return `Too large to keep, so only its size and hash are recorded: ${sizes}`;
    case "unrecorded":
      return `${file.binary ? "A binary file" : "A file"}, ${file.status}. No lines of it were recorded.`;
    case "empty":
      return `An empty file, ${file.status}.`;
    case "same": {
      const moved = file.oldPath && `Renamed from ${file.oldPath}.`;
      const mode = file.before?.mode !== file.after?.mode && `Mode changed: ${describeMode(file)}.`;
      return [moved, mode, "The content is the same."].filter(Boolean).join(" ");
    }
    default:
      return file.filter
        ? `Unreadable here, because it is kept as git's ${file.filter} filter stores it: ${sizes}`
        : `Binary file: ${sizes}`;
  }
}

function Picture({
  label,
  path,
  version,
}: {
  label: string;
  path: string;
  version: FileVersion | null;
}) {
  if (!version?.content) return null;
  return (
    <figure>
      <figcaption className="meta">
        <strong>{label}</strong> {formatBytes(version.size)}
      </figcaption>
      <Unavailable refs={[version.content]}>
        <img
          src={signedInUrl(`content/${version.content}`, { type: imageType(path) ?? "" })}
          alt={`${label}: ${path}`}
        />
      </Unavailable>
    </figure>
  );
}
