import { expect, test } from "vitest";
import { diceFor } from "../../../test/simulation/dice.js";
import { sampleEvent } from "../../../test/support/source-events.js";
import { sha256 } from "../../base/hash.ts";
import { pack, packContent, unpack, unpackContent } from "./packing.ts";

const signature = (seed) =>
  Buffer.from(sha256(seed) + sha256(`${seed}!`), "hex").toString("base64");

/** Strings of pieces that the packing treats specially, in every order. */
function mixtures(pieces) {
  const dice = diceFor(1);
  const mixture = () => Array.from({ length: dice.below(8) }, () => dice.pick(pieces)).join("");
  return Array.from({ length: 5_000 }, mixture);
}

test("texts that differ in hashes, times and signatures alone share a template", () => {
  const [one, other] = ["2026-01-02T03:04:05.678Z", "2031-12-30T23:59:59.000Z"].map((time) =>
    pack(`{"actor":"agent:scribe","id":"${sha256(time)}"} ${time} ${signature(time)}`),
  );
  expect(one.template).toBe(
    '{"actor":"agent:scribe","id":"<64>"} <04>-<02>-<02>T<02>:<02>:<02>.<03>Z <00>',
  );
  expect(other.template).toBe(one.template);
  expect(Buffer.from(one.digits, "hex")).toHaveLength(32 + 9 + 64);
});

test("any text comes back exactly", () => {
  const pieces = [
    ...Array.from('<> 07af=é"\n'),
    "00",
    "<00>",
    "<64>",
    "123",
    "deadbeef",
    "ABCDEF12",
    "٣٣",
  ];
  const signed = [signature("a"), ` ${signature("b")}`, ` ${"A".repeat(85)}B==`, sha256("c")];
  const texts = [...mixtures([...pieces, ...signed]), "7".repeat(1_000_001)];
  expect(texts.filter((text) => unpack(pack(text)) !== text)).toEqual([]);
});

test("any content comes back exactly, and none grows", () => {
  const pieces = ["\xff", "\0", "\n", "\x01", "\x80", '"', '"id":', '"source_event_id":', "id"];
  const changed = mixtures(pieces).filter((text) => {
    const bytes = Buffer.from(text, "latin1");
    const packed = packContent(bytes);
    return packed.data.length > bytes.length || !bytes.equals(unpackContent(packed));
  });
  expect(changed).toEqual([]);
});

test("a source event loses its member names, and its own words can still be searched for", () => {
  const event = sampleEvent(7);
  const { data } = packContent(Buffer.from(JSON.stringify(event)));
  expect(data.includes("source_system")).toBe(false);
  expect(data.includes(event.summary)).toBe(true);
});
