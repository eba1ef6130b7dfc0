import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { textOfGlyphs } from "../../../core/media/pdf-glyphs.ts";
import { unwrap } from "../../../core/media/pdf-text.ts";
import { pdfText } from "../../../core/media/pdf.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const cidFont = (encoding: string, system: string) =>
  `<</Type/Font/Subtype/Type0/BaseFont/Missing/Encoding/${encoding}/DescendantFonts[<</Type/Font/Subtype/CIDFontType0` +
  `/BaseFont/Missing/CIDSystemInfo<</Registry(Adobe)/Ordering(${system})/Supplement 2>>/FontDescriptor<</Flags 6>>>>]>>`;
/** Latin, Japanese, and one whose codes mean nothing. None is embedded. */
const FONTS = `/L<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>/J${cidFont("UniJIS-UCS2-H", "Japan1")}/X${cidFont("Identity-H", "Identity")}`;

function page(stream: string, annotations: string[] = []) {
  const references = annotations.map((_, index) => `${5 + index} 0 R`).join(" ");
  const objects = [
    `<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[${references}]>>>>`,
    "<</Type/Pages/Count 1/Kids[3 0 R]>>",
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<<${FONTS}>>>>/Contents 4 0 R/Annots[${references}]>>`,
    `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
    ...annotations.map((entries) => `<</Type/Annot/Rect[9 9 99 29]${entries}>>`),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`, "latin1");
}

const latin = (text: string, x: number, y: number) => `BT /L 10 Tf ${x} ${y} Td (${text}) Tj ET `;
const lines = (...texts: string[]) => texts.map((text, row) => latin(text, 50, 700 - 12 * row)).join("");
const japanese = (text: string, x: number, y: number, size = 10) =>
  `BT /J ${size} Tf ${x} ${y} Td <${Buffer.from(text, "utf16le").swap16().toString("hex")}> Tj ET `;
const column = (text: string, x: number, y: number, size = 10) =>
  Array.from(text, (glyph, row) => japanese(glyph, x, y - size * row, size)).join("");
const read = async (...args: Parameters<typeof page>) =>
  (await pdfText(page(...args), { first: 1, count: 1, enough: 1e6 })).texts[0];

async function search(v, query: string) {
  for (;;) {
    const reply = await v.call("search_notes", { query, match: "all" });
    if (!reply.notSearched?.waiting) return reply;
    await sleep(50);
  }
}

test("a phrase is found across lines, with a hyphen that is the word's own or the line's", async (t) => {
  const text = [
    "We sailed from San",
    "Diego with a well-",
    "known crew of volun-",
    "teers, some Anglo-",
    "Irish, in mid-",
    "2026.",
  ];
  const v = await openVault(t, { "a.pdf": page(lines(...text)) });
  assert.equal((await v.call("read_note", { note: "a.pdf" })).pages[0].text, text.join("\n"));
  for (const phrase of [
    "from San Diego",
    "a well-known crew",
    "crew of volunteers, some",
    "Anglo-Irish",
    "mid-2026",
  ])
    assert.equal((await search(v, `"${phrase}"`)).total, 1, phrase);
  assert.equal((await search(v, '"crew Diego"')).total, 0);
});

test("an accent joins the letter that it is drawn over, and no other", async () => {
  const over =
    latin("caf", 50, 700) +
    latin("´", 68, 700) +
    latin("e c", 68, 700) +
    latin("¸", 80, 700) +
    latin("a", 86, 700);
  const raised = latin("´", 50, 682.5) + latin("Ecole", 50, 680);
  assert.equal(await read(over + raised + latin("x^y `a` it´s", 50, 660)), "café ça\nÉcole\nx^y `a` it´s");
});

test("glyphs that are placed one by one in a missing font are read", async () => {
  assert.equal(await read(column("図書館の休み", 300, 700)), "図書館の休み");
  assert.equal(await read(japanese("図書", 50, 700) + japanese("館", 70, 700)), "図書館");
});

test("furigana leave their words whole, and other small kana stay", async () => {
  const across =
    japanese("としょ", 50, 709, 5) +
    japanese("図書", 50, 700) +
    japanese("かん", 70, 709, 5) +
    japanese("館へ", 70, 700);
  assert.equal(await read(across), "図書館へ\n[Furigana] としょ かん");
  const down = column("図書", 300, 700) + column("としょ", 310, 703, 5) + column("館の休み", 300, 680);
  assert.equal(await read(down), "図書館の休み\n[Furigana] としょ");
  assert.equal(await read(japanese("春", 50, 700, 20) + japanese("のまつり", 70, 700)), "春のまつり");
  assert.equal(
    await read(japanese("小さな字", 50, 720) + japanese("大見出", 50, 700, 20)),
    "小さな字\n大見出",
  );
});

test("a form's values and typed notes are read, but no password and nothing hidden", async () => {
  const annotations = [
    "/Subtype/Widget/FT/Tx/T(f1)/TU(Full name)/V(Ann Lee)",
    "/Subtype/Widget/FT/Tx/T(empty)",
    "/Subtype/Widget/FT/Tx/T(pin)/Ff 8192/V(4711)",
    "/Subtype/Widget/FT/Ch/T(size)/Ff 131072/Opt[[(s)(Small)][(l)(Large)]]/V(l)",
    "/Subtype/Widget/FT/Btn/T(agreed)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>",
    "/Subtype/Widget/FT/Btn/T(refused)/V/Off/AS/Off/AP<</N<</Yes 4 0 R>>>>",
    "/Subtype/FreeText/Contents<FEFF898178BA8A8D>",
    "/Subtype/Text/F 2/Contents(hidden)",
  ];
  assert.deepEqual((await read(lines("Form"), annotations)).split("\n"), [
    "Form",
    "[Field] Full name: Ann Lee",
    "[Field] size: Large",
    "[Field] agreed: ☑ Yes",
    "[Note] 要確認",
  ]);
});

test("text whose font gives it no meaning is reported, by reading and by search", async (t) => {
  const v = await openVault(t, {
    "a.pdf": page(`${lines("Invoice")}BT /X 10 Tf 50 600 Td <003100320033> Tj ET`),
  });
  assert.match((await v.call("read_note", { note: "a.pdf" })).warning, /garbled on 1 page \(1\)/);
  assert.equal((await search(v, "amount")).notSearched.unreadable, 1);
  assert.equal((await search(v, "invoice")).total, 1);
});

test("a PDF whose list of pages is lost is reported as damaged, and not as a wrong page number", async (t) => {
  // Without a sound table of offsets, PDFium would refuse the file by itself.
  const body = "%PDF-1.4\n1 0 obj\n<</Type/Catalog>>\nendobj\n";
  const table = "xref\n0 2\n0000000000 65535 f \n0000000009 00000 n \n";
  const trailer = `trailer\n<</Root 1 0 R/Size 2>>\nstartxref\n${body.length}\n%%EOF`;
  const v = await openVault(t, { "a.pdf": body + table + trailer });
  assert.match((await v.call("read_note", { note: "a.pdf" })).warning, /could not be read: it has no pages/);
  assert.equal((await search(v, "invoice")).notSearched.unreadable, 1);
});

test("no letter is lost, wherever the glyphs stand and the lines break", () => {
  const random = seeded(9);
  const letters = (text: string) =>
    text
      .replace("[Furigana]", "")
      .normalize("NFD")
      .match(/[ae漢かな]/g)
      ?.sort()
      .join("");
  for (let round = 0; round < 500; round++) {
    const glyphs = random.some(0, 30, () => random.pick("ae´漢かな -\n.".split("")));
    const places = glyphs.map(() => ({
      x: random.pick([0, 5, 10]),
      y: random.pick([0, 5, 10]),
      size: random.pick([0, 5, 10]),
    }));
    const box = (at: number) => ({ left: places[at].x, right: places[at].x + 9, bottom: 0, top: 9 });
    const text = textOfGlyphs(glyphs, { box, place: (at) => places[at] });
    assert.equal(letters(text), letters(glyphs.join("")), glyphs.join(""));
    const bare = (it: string) => it.replace(/[\s-]/g, "");
    assert.ok(bare(unwrap(text)).startsWith(bare(text)), text);
  }
});
