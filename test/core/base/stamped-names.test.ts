import assert from "node:assert/strict";
import { test } from "node:test";
import { localDate, localDateTime, parseDateArgument } from "../../../core/base/dates.ts";
import {
  attachmentFilename,
  cleanPrefix,
  noteFilename,
  parseNoteName,
} from "../../../core/base/stamped-names.ts";
import { seeded } from "../../support/random.ts";

process.env.TZ = "Asia/Tokyo";

test("a prefix loses what would break a file name or a link", () => {
  const cases = {
    ' a/b\\c:d*e?f"g<h>i|j ': "abcdefghij",
    "議事録\u3000 \u0007定例": "議事録 定例",
    "../.. .hidden": "hidden",
    "[[C#]] ^1 %%x": "C 1 x",
    "カ\u3099イド": "ガイド",
    "con.txt": "con_.txt",
    "v1.2 100%": "v1.2 100%",
    "/:*": "Note",
    "": "Note",
  };
  for (const [prefix, cleaned] of Object.entries(cases)) assert.equal(cleanPrefix(prefix), cleaned);
});

test("any prefix gives a safe name that reads back", () => {
  const random = seeded(7);
  const pieces = [..."ab .%#/\\\n[]|".split(""), "𠮷", "議", "\ud800", " 2020-01-01 0000", "\u3099", "-2"];
  for (let round = 0; round < 1000; round++) {
    const prefix = random.some(0, random.pick([6, 300]), () => random.pick(pieces)).join("");
    const title = `${noteFilename(prefix, new Date(2027, 0, 2, 9, 5)).slice(0, -3)}-9999`;
    assert.ok(Buffer.byteLength(`${title}.md`) <= 255 && title.isWellFormed());
    assert.doesNotMatch(title, /^[. ]|[/\\#[\]|\n]|%%| {2}/);
    assert.deepEqual(parseNoteName(title), {
      prefix: cleanPrefix(prefix),
      date: "2027-01-02",
      time: "09:05",
      datetime: "2027-01-02T09:05",
      sequence: 9999,
    });
  }
});

test("other names give the first real date that they hold", () => {
  const read = (title: string) => [parseNoteName(title)?.prefix, parseNoteName(title)?.datetime];
  assert.deepEqual(read("2027-03-09"), [undefined, "2027-03-09"]);
  assert.deepEqual(read("Review - 2027-03-09 draft"), ["Review", "2027-03-09"]);
  assert.deepEqual(read("x 2027-03-09 2561"), ["x", "2027-03-09"]);
  for (const title of ["x 2027-02-30 0900", "12027-03-09", "Plan"])
    assert.equal(parseNoteName(title), undefined);
});

test("an attachment's name is cleaned and keeps its extension", () => {
  const cases = {
    "../../etc/a b.PNG": "a b.PNG",
    "C:\\shots\\図#1[2].png": "図12.png",
    ".png": "attachment.png",
    "nul.jpg": "nul_.jpg",
    "a.tar.gz. ": "a.tar.gz",
    "..": "attachment",
    [`${"画".repeat(200)}.jpeg`]: `${"画".repeat(73)}.jpeg`,
  };
  for (const [name, cleaned] of Object.entries(cases)) assert.equal(attachmentFilename(name), cleaned);
});

test("a date argument is local unless it has an offset", () => {
  const cases = {
    "2027-01-02": "2027-01-02T00:00",
    "2027-01-02 09:30": "2027-01-02T09:30",
    "2027-01-02T20:00:59.5Z": "2027-01-03T05:00",
    "2027-01-02T20:00-0530": "2027-01-03T10:30",
    "2028-02-29T01:00+09": "2028-02-29T01:00",
  };
  for (const [text, local] of Object.entries(cases))
    assert.equal(localDateTime(parseDateArgument(text, "x").date), local);
  assert.equal(
    localDate(parseDateArgument("Yesterday", "x").date),
    localDate(new Date(Date.now() - 86_400_000)),
  );
  for (const text of ["2027-02-29", "2027-13-01", "2027-01-02T24:30", "1/2/2027", "soon", ""]) {
    assert.throws(() => parseDateArgument(text, "from"), { code: "INVALID_ARGUMENT", message: /^from / });
  }
});
