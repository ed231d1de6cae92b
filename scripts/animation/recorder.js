import { execFileSync } from "node:child_process";
import { join } from "node:path";

// Little wider than a README on GitHub, so that its text can be read there.
const VIEWPORT = { width: 960, height: 560 };

/** Opens a page, and keeps captioned frames of it in `folder`. Times are in milliseconds. */
export async function openRecorder(browser, folder) {
  const options = { viewport: VIEWPORT, deviceScaleFactor: 2, reducedMotion: "reduce" };
  const [page, frame] = [await browser.newPage(options), await browser.newPage(options)];
  await frame.goto(new URL("frame.html", import.meta.url).href);
  const frames = [];
  const captions = [];

  async function keep(duration, parts) {
    const screenshot = await page.screenshot({ animations: "disabled" });
    const image = `data:image/png;base64,${screenshot.toString("base64")}`;
    await frame.evaluate(draw, {
      ...parts,
      image,
      step: captions.length,
      caption: captions.at(-1),
    });
    const path = join(folder, `${String(frames.length).padStart(2, "0")}.png`);
    await frame.screenshot({ path, fullPage: true });
    frames.push({ path, duration });
  }

  /** Shows the page once it has loaded, with a ring around `target` if one is given. */
  async function show(duration, target) {
    await target?.waitFor();
    await page.locator(".loading, [aria-busy=true]").first().waitFor({ state: "detached" });
    await keep(duration, { box: await target?.boundingBox() });
  }

  return {
    page,
    show,
    caption: (text) => captions.push(text),
    showTold: (duration, prompt, told, marked) => keep(duration, { prompt, told, marked }),
    async click(duration, target) {
      await target.hover();
      await show(duration, target);
      await target.click();
      await page.mouse.move(0, 0);
    },
    async type(field, text) {
      for (const words of text.match(/(\S+\s*){1,3}/g)) {
        await field.pressSequentially(words);
        await show(200);
      }
    },
    save(output) {
      const inputs = frames.flatMap(({ path, duration }) => ["-d", String(duration), path]);
      execFileSync("img2webp", ["-min_size", "-lossless", ...inputs, "-o", output]);
      return frames.reduce((sum, { duration }) => sum + duration, 0);
    },
  };
}

/** Runs in frame.html. */
function draw({ image, box, step, caption, prompt, told = "", marked }) {
  const part = (id) => document.getElementById(id);
  for (const [id, text] of Object.entries({ step, caption, prompt: `Your prompt: ${prompt}` }))
    part(id).textContent = text;
  const mark = Object.assign(document.createElement("mark"), { textContent: marked });
  const [head, ...rest] = told.split(marked);
  part("told").replaceChildren(head, ...rest.flatMap((text) => [mark.cloneNode(true), text]));
  part("text").hidden = !told;
  part("target").hidden = !box;
  if (box)
    part("target").style =
      `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`;
  part("page").src = image;
  return part("page").decode();
}
