import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const { COUNTERSIGN_CHROMIUM, PATH = "", PROGRAMFILES, LOCALAPPDATA } = process.env;

const names = [
  // First, since it opens a page in less time.
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "chrome.exe",
];
const usualPlaces = [
  ...PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name))),
  ...["Google Chrome", "Chromium", "Microsoft Edge"].map(
    (app) => `/Applications/${app}.app/Contents/MacOS/${app}`,
  ),
  ...[PROGRAMFILES, process.env["PROGRAMFILES(X86)"], LOCALAPPDATA]
    .filter(Boolean)
    .flatMap((folder) => [
      join(folder, "Google/Chrome/Application/chrome.exe"),
      join(folder, "Microsoft/Edge/Application/msedge.exe"),
    ]),
];

const executablePath = (COUNTERSIGN_CHROMIUM ? [COUNTERSIGN_CHROMIUM] : usualPlaces).find(
  existsSync,
);

/** Why no browser can be started, or nothing if one can. */
export const noChromium = executablePath
  ? undefined
  : "no Chromium was found. Install Chrome or Chromium (`apt install chromium`, " +
    "`brew install --cask google-chrome`), or set COUNTERSIGN_CHROMIUM to its executable";

// This list replaces Playwright's, so it starts with those that driving a page depends on. The
// address bar's popups are pages of their own, which would be loaded for every test.
const featuresOff = [
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "PaintHolding",
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
];

const args = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  "--disable-gpu",
  `--disable-features=${featuresOff.join()}`,
];

export const launchChromium = () => chromium.launch({ executablePath, args });
