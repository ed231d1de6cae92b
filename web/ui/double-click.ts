/**
 * A form or a dialog may open under the pointer. The second click of a double click is dropped
 * when it lands in one that the first click was not in, so that it confirms nothing.
 */

const FORMS = "dialog, .composer, .decision-form";
const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PX = 8;

let first: { x: number; y: number; at: number; path: EventTarget[] } | undefined;

function isStray({ target, detail, clientX, clientY, timeStamp }: MouseEvent): boolean {
  const form = target instanceof Element && target.closest(FORMS);
  // A click that a key makes has no `detail`.
  if (!form || !first || detail === 0 || first.path.includes(form)) return false;
  // Some touch screens count every tap as the first.
  const isNear = Math.hypot(clientX - first.x, clientY - first.y) < SAME_PLACE_PX;
  return detail > 1 || (isNear && timeStamp - first.at < DOUBLE_CLICK_MS);
}

function dropIfStray(event: MouseEvent): void {
  if (isStray(event)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === "click" && event.detail > 0) {
    const { clientX: x, clientY: y, timeStamp: at } = event;
    first = { x, y, at, path: event.composedPath() };
  }
}

export function guardDoubleClicks(): void {
  window.addEventListener("mousedown", dropIfStray, { capture: true });
  window.addEventListener("click", dropIfStray, { capture: true });
}
