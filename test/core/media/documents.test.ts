import assert from "node:assert/strict";
import { test } from "node:test";
import { zipSync } from "fflate";
import { documentText } from "../../../core/media/documents.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const relationships = (...entries) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${entries
    .map(([type, target], at) => `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`;
const zip = (parts) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, Buffer.from(xml)])), {
      level: 1,
    }),
  );
const textOf = async (parts, kind) => (await documentText(zip(parts), kind)).texts[0];

const W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
const cell = (text) => `<w:tc><w:p>${run(text)}</w:p></w:tc>`;
const WORD = {
  "_rels/.rels": relationships(["officeDocument", "word/document.xml"]),
  "word/_rels/document.xml.rels": relationships(["footer", "footer1.xml"]),
  "word/footer1.xml": `<w:ftr ${W}><w:p>${run("Draft")}</w:p></w:ftr>`,
  "word/media/photo.png": "",
  "word/document.xml": `<w:document ${W}><w:body>
    <w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>${run("Terms")}</w:p>
    <w:p>${run("Ke")}<w:r><w:rPr><w:b/></w:rPr><w:t>ep</w:t></w:r>${run(" key_ring in ")}<w:r><w:ruby><w:rt>${run("そうこ")}</w:rt><w:rubyBase>${run("倉庫")}</w:rubyBase></w:ruby></w:r>
    <w:del><w:r><w:delText>never</w:delText></w:r></w:del><w:fldSimple w:instr="PAGE">${run(" 7")}</w:fldSimple></w:p>
    <w:tbl><w:tr>${cell("Item")}${cell("Fee")}</w:tr><w:tr>${cell("a|b")}${cell("5")}</w:tr></w:tbl>
  </w:body></w:document>`,
};

const workbook = (rows, settings = "") => ({
  "_rels/.rels": relationships(["officeDocument", "/xl/workbook.xml"]),
  "xl/_rels/workbook.xml.rels": relationships(
    ["worksheet", "b.xml"],
    ["worksheet", "a.xml"],
    ["sharedStrings", "strings.xml"],
    ["styles", "styles.xml"],
  ),
  "xl/workbook.xml": `<workbook>${settings}<sheets><sheet name="Q&amp;A" r:id="r1"/><sheet name="Old" state="hidden" r:id="r0"/></sheets></workbook>`,
  "xl/strings.xml": "<sst><si><r><t>予</t></r><r><t>算</t></r><rPh><t>ヨサン</t></rPh></si></sst>",
  "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='yyyy"年"m"月"d"日"'/></numFmts>
    <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
    <cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="10"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
  "xl/a.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
  "xl/b.xml":
    '<x:worksheet><x:row><x:c t="inlineStr"><x:is><x:t>compost</x:t></x:is></x:c></x:row></x:worksheet>',
});
const EXCEL = workbook(
  '<row><c r="B1" t="s"><v>0</v></c><c r="XFD1"><v>2</v></c></row><row/><row><c r="XFD9"><v>3</v></c></row>',
);

const shape = (role, ...paragraphs) =>
  `<p:sp><p:nvPr>${role}</p:nvPr><p:txBody>${paragraphs.map((text) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`).join("")}</p:txBody></p:sp>`;
const slide = (...shapes) => `<p:sld><p:spTree>${shapes.join("")}</p:spTree></p:sld>`;
const SLIDES = {
  "_rels/.rels": relationships(["officeDocument", "ppt/main.xml"]),
  "ppt/_rels/main.xml.rels": relationships(["slide", "slides/1.xml"], ["slide", "slides/2.xml"]),
  "ppt/main.xml":
    '<p:presentation><p:sldIdLst><p:sldId id="9" r:id="r1"/><p:sldId id="8" r:id="r0"/></p:sldIdLst></p:presentation>',
  "ppt/slides/2.xml": slide(shape('<p:ph idx="1"/>', "Sow", "Reap"), shape('<p:ph type="title"/>', "Plan")),
  "ppt/slides/1.xml": slide(`<p:grpSp>${shape("", "Thanks")}</p:grpSp>`),
  "ppt/slides/_rels/1.xml.rels": relationships(["notesSlide", "../notes.xml"]),
  "ppt/notes.xml": slide(shape('<p:ph type="body"/>', "Pause here"), shape('<p:ph type="sldNum"/>', "2")),
};

test("a Word file gives its headings, tables and footers, and says what it leaves out", async () => {
  assert.deepEqual(await documentText(zip(WORD), "word"), {
    format: "markdown",
    texts: [
      "# Terms\n\nKeep key_ring in 倉庫 7\n\n| Item | Fee |\n| --- | --- |\n| a\\|b | 5 |\n\nHeaders and footers: Draft",
    ],
    warning: "Not shown: pictures.",
  });
});

test("a workbook gives its sheets in order, without empty rows and columns", async () => {
  assert.equal(
    await textOf(EXCEL, "excel"),
    "## Q&A\n\n| 予算 | 2 |\n| --- | --- |\n|  | 3 |\n\n## Old (hidden)\n\n| compost |\n| --- |",
  );
});

test("a cell reads as the app shows it", async () => {
  const from1904 = '<workbookPr date1904="1"/>';
  for (const [xml, shown, settings] of [
    ['<c s="1"><v>45000</v></c>', "2023-03-15"],
    ['<c s="1"><v>43538</v></c>', "2023-03-15", from1904],
    ['<c s="2"><v>45000</v></c>', "2023年3月15日"],
    ['<c s="3"><v>0.125</v></c>', "12.50%"],
    ['<c s="4"><v>1.5</v></c>', "36:00:00", from1904],
    ["<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", "0.3"],
    ["<c><v>4901234567894</v></c>", "4901234567894"],
    ["<c><f>SUM(A:A)</f></c>", "=SUM(A:A)"],
    ['<c t="b"><v>1</v></c>', "TRUE"],
    ['<c t="e"><v>#DIV/0!</v></c>', "#DIV/0!"],
    ['<c t="str"><v>a_x000D_\nb</v></c>', "a<br>b"],
  ])
    assert.equal(
      (await textOf(workbook(`<row>${xml}</row>`, settings), "excel")).split("\n")[2],
      `| ${shown} |`,
    );
});

test("slides come in the order shown, with their titles, lists and notes", async () => {
  assert.equal(
    await textOf(SLIDES, "slides"),
    "## Slide 1: Plan\n\n- Sow\n- Reap\n\n## Slide 2\n\nThanks\n\nNotes: Pause here",
  );
});

test("each kind is read and searched, and a hit gives the heading and the line to read from", async (t) => {
  const v = await openVault(t, {
    "a.docx": zip(WORD),
    "b.XLSX": zip(EXCEL),
    "c.pptx": zip(SLIDES),
    "d.csv": '\uFEFFname;note\r\nleek;"two\r\nlines #todo"\r\n',
    "e.html":
      '<title>T</title><script>leek()</script><nav>menu</nav><h2>Beds</h2><img src="data:,leek"><p>mulch',
    "f.txt": "---\n# sweep\n---\n",
  });
  for (const [query, path, heading] of [
    ["key_ring", "a.docx", "Terms"],
    ["compost", "b.XLSX", "Old (hidden)"],
    ["pause", "c.pptx", "Slide 2"],
    ["leek", "d.csv"],
    ["mulch", "e.html", "Beds"],
    ["sweep", "f.txt"],
  ]) {
    let reply;
    do reply = await v.call("search_notes", { query, match: "all" }).finally(() => new Promise(setImmediate));
    while (reply.notSearched?.waiting);
    assert.deepEqual(
      reply.results.map((hit) => [hit.path, hit.heading]),
      [[path, heading]],
    );
    const { content } = await v.call("read_note", { note: path, offset: reply.results[0].line, limit: 1 });
    assert.match(content, new RegExp(query, "i"));
  }
  const read = async (args) => (await v.call("read_note", args)).content;
  assert.equal(
    await read({ note: "d.csv" }),
    "| name | note |\n| --- | --- |\n| leek | two<br>lines #todo |",
  );
  assert.match(await read({ note: "d.csv", raw: true }), /name;note/);
  assert.match(await v.text("Read", { file_path: "e.html" }), /<script>/);
  assert.equal(
    await read({ note: "b.XLSX", section: "Old (hidden)" }),
    "## Old (hidden)\n\n| compost |\n| --- |",
  );
  assert.equal((await v.call("search_notes", { query: "tag:todo" })).total, 0);
  assert.equal((await v.call("search_notes", {})).total, 0);
});

test("a file that is locked, damaged or past a limit is refused with the cause", async () => {
  const bomb = zip({ ...EXCEL, "xl/bomb.xml": "x".repeat(200_000) });
  // Only the size that the archive states is changed, so a refusal shows that nothing was unpacked.
  bomb.writeUInt32LE(101 * 2 ** 20, bomb.lastIndexOf("PK\x01\x02") + 24);
  bomb.writeUInt32LE(110_000, bomb.lastIndexOf("PK\x01\x02") + 20);
  const padded = Buffer.concat([bomb.subarray(0, -22), Buffer.alloc(110_000), bomb.subarray(-22)]);
  const diagonal = Array.from(
    { length: 2000 },
    (_, at) =>
      `<row><c r="${String.fromCharCode(65 + (at % 26), 65 + ((at / 26) % 26), 65 + at / 676)}1"><v>1</v></c></row>`,
  );
  for (const [bytes, kind, message] of [
    [padded, "excel", /expands to over 100 MB/],
    [zip(workbook("<a>".repeat(300))), "excel", /nests over/],
    [zip(workbook(diagonal.join(""))), "excel", /million characters/],
    [zip({ ...EXCEL, "xl/a.xml": "<worksheet><row><c><v>1" }), "excel", /damaged/],
    [zip(WORD).subarray(0, 300), "word", /damaged/],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), "word", /password/],
    [Buffer.from([0x97, 0x5c, 0x8e, 0x5a]), "csv", /not UTF-8/],
  ])
    await assert.rejects(documentText(bytes, kind), { message });
});

test("damaged files give text or a clear error", async () => {
  const { int } = seeded(26);
  const below = (count) => int(0, count - 1);
  const outcomes = new Set();
  for (let round = 0; round < Number(process.env.FUZZ_RUNS ?? 600); round++) {
    const [kind, parts] = Object.entries({ word: WORD, excel: EXCEL, slides: SLIDES })[round % 3];
    const name = Object.keys(parts)[below(Object.keys(parts).length)];
    const [xml, at, from] = [parts[name], below(parts[name].length), below(parts[name].length)];
    const bytes = zip({
      ...parts,
      [name]: xml.slice(0, at) + xml.slice(from, from + below(40)) + xml.slice(at + below(40)),
    });
    if (round % 4 === 0) bytes[below(bytes.length)] = below(256);
    const outcome = await documentText(bytes, kind).catch((error) => error);
    if (outcome.texts) assert.doesNotMatch(outcome.texts[0], /undefined|NaN|\[object/, `round ${round}`);
    else assert.match(outcome.code, /^(?:UNSUPPORTED|TOO_LARGE)$/, `round ${round}`);
    outcomes.add(outcome.code ?? "read");
  }
  assert.ok(outcomes.has("read") && outcomes.has("UNSUPPORTED"));
});

test("text that Windows saved as UTF-16 reads as any other", async () => {
  const little = Buffer.from("\uFEFF品名\t数\r\n茶\t2\r\n", "utf16le");
  for (const bytes of [little, Buffer.from(little).swap16()])
    assert.deepEqual((await documentText(bytes, "csv")).texts, ["| 品名 | 数 |\n| --- | --- |\n| 茶 | 2 |"]);
  await assert.rejects(documentText(little.subarray(2), "text"), { code: "UNSUPPORTED" });
});

test("no word of a CSV or HTML file is lost, however its marks fall", async () => {
  const random = seeded(28);
  const marks = {
    csv: [",", ";", "\t", '"', "\n", "\r\n", "|", " "],
    html: "<p>,</p>,<table>,<tr>,<td>,<th>,</table>,<ul>,<li>,<h2>,<pre>,<b>,</b>,<br>,<caption>,&amp;,|".split(
      ",",
    ),
  };
  for (let round = 0; round < 400; round++) {
    const kind = round % 2 ? "csv" : "html";
    const source = random
      .some(1, 14, (at) => (random.chance(0.6) ? random.pick(marks[kind]) : `w${at}x`))
      .join("");
    const { texts } = await documentText(Buffer.from(source), kind);
    for (const word of source.match(/w\d+x/g) ?? [])
      assert.ok(texts[0].includes(word), JSON.stringify(source));
  }
});
