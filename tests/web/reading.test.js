// What users type or are sent: points, colours and links.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readPoints } from "../../web/embed/points.js";
import { readLink, writeLink } from "../../web/state/links.js";
import { readColours } from "../../web/views/image/colours.js";

test("points are read however their pairs are spelt", () => {
  const texts = [
    "1,2 3,4",
    "1 2 3 4",
    "1,2,3,4",
    "1, 2, 3, 4",
    "1,2, 3,4",
    "1, 2 3, 4",
    "1 2;3 4",
    "1,2,\n3,4,",
    "[[1, 2], [3, 4]]",
    "(1,2) (3,4)",
    "[1,2,3,4]",
  ];
  for (const given of [
    ...texts,
    [1, 2, 3, 4],
    [[1, "2"], Int8Array.of(3, 4)],
    Float32Array.of(1, 2, 3, 4),
  ]) {
    assert.deepEqual(readPoints(given), [1, 2, 3, 4], `${given}`);
  }
});

test("points are never paired anew", () => {
  const texts = [
    "1,2,3 4,5,6",
    "1,2,3, 4,5,6",
    "1 2 3\n4 5 6",
    "[[1,2,3],[4,5,6]]",
    "1,,2,3,,4",
    "1,;2,",
    "1,2 3, 4,5 6",
  ];
  const arrays = [
    [
      [1, 2, 3],
      [4, 5, 6],
    ],
    [
      [1, ""],
      [2, 3],
    ],
    [[1, null]],
    [
      { x: 1, y: 2 },
      { x: 3, y: 4 },
    ],
    [[1, 2], 3, 4],
    [true, false],
  ];
  for (const given of [...texts, ...arrays, { x: [1], y: [2] }]) {
    assert.throws(() => readPoints(given), /Give two numbers/, JSON.stringify(given));
  }
});

test("one colour, in the ways that it is written", () => {
  for (const text of [
    "0, 114, 178",
    "0 114 178",
    "(0,114,178)",
    "rgb(0 114 178)",
    "RGB(0, 114, 178)",
    "rgba(0,114,178,1)",
    "rgb(0 114 178 / 100%)",
    "0072B2",
  ]) {
    assert.deepEqual(readColours(text), { colours: ["#0072b2"] }, text);
  }
  const several = readColours("255, 102, 100; #333 000 teal 336699 hsl(0deg 100% 50%)").colours;
  assert.deepEqual(several, ["#ff6664", "#333333", "#000000", "#008080", "#336699", "#ff0000"]);
});

test("what is not plainly an opaque colour is refused", () => {
  for (const text of ["255, 102", "300, 100, 100", "255 102 100 128", "rgb(0 0 0 / 50%)", "bleu"]) {
    assert.match(readColours(text).problem, /is not an opaque colour/, text);
  }
});

test("a link gives back its pairs, or says that it was cut anywhere after its version", () => {
  const pairs = [
    ["k", "3"],
    ["painted", Array.from({ length: 900 }, (_, i) => (i * i) % 97).join()],
  ];
  const link = writeLink("learn", pairs);
  assert.deepEqual(readLink(`${link}).`).pairs.at(-1), pairs[1]);
  for (let end = "#learn?v=2".length; end < link.length; end++) {
    assert.match(readLink(link.slice(0, end)).problem, /cut short/);
  }
  assert.deepEqual(readLink(`#learn?v=1&painted=${pairs[1][1]}`).pairs[1], pairs[1]);
});
