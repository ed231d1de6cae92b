import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Output } from "../api/client.ts";

/** What one folder adds to the workbench. */
export interface Feature {
  /** By path, such as `/events/$id`. */
  pages?: Record<string, ComponentType>;

  navigation?: NavigationEntry;
  /** The kinds of proposal that it can show, by name. */
  kinds?: Record<string, Kind>;
  /** Controls on every event's page. */
  EventActions?: ComponentType<{ event: Output<"event"> }>;
  /** The page of a subject, by its kind. Search results and events link through these. */
  links?: Record<string, (id: string) => string>;
}

interface NavigationEntry {
  label: string;
  href: string;
  icon: LucideIcon;
  /** Pressed after `g`. */
  key: string;
  /** Other paths under which it is the current entry. */
  also?: string[];
  Count?: ComponentType;
}

interface Kind {
  icon: LucideIcon;
  /**
   * The change itself, inside the review page. It reads `useReview()`, starts with a `ChangeBar`, and
   * shows the threads and comment forms that have a path or lines on the revision in view. The page
   * shows all others.
   */
  Body: ComponentType;
  /** Notices above the change. */
  Notices?: ComponentType;
  /** Names, in the form to accept, what the reader has not read. */
  Unread?: ComponentType;
}

/** Filled before the first page renders, so that features find each other without importing each other. */
export const installed: Feature[] = [];

export function kindNamed(name: string): Kind | undefined {
  return installed.map((feature) => feature.kinds?.[name]).find(Boolean);
}

/** The page of a subject, if its kind has one. */
export function subjectHref(kind: string | null, id: string): string | undefined {
  return installed.map((feature) => feature.links?.[kind ?? ""]?.(id)).find(Boolean);
}
