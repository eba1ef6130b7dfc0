import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { calendarFor } from "../../../core/obsidian/calendar.ts";
import { coreVariables, expandTemplate, periodicVariables } from "../../../core/obsidian/variables.ts";
import { seeded } from "../../support/random.ts";

const calendar = await calendarFor();
const now = calendar(new Date(2026, 2, 9, 14, 5, 7));

test("core variables ignore case and allow no padding; Templater code is left alone", async () => {
  const literal = "{{ date }} {{yesterday}} <% tp.x('{{date}}') %> <%*\n{{title}}\n%>";
  const text = `{{Title}} {{DATE}} {{time}} {{date:Do MMMM [w]w}} {{time:h:mm a}} ${literal}`;
  assert.equal(
    await expandTemplate(text, coreVariables("$& {{date}}", now, { dateFormat: "YY/M/D" })),
    `$& {{date}} 26/3/9 14:05 9th March w11 2:05 pm ${literal}`,
  );
});

test("periodic variables count from the note's own date", async () => {
  const day = periodicVariables("day", calendar(new Date(2027, 0, 31)), "DD.MM.YYYY", now);
  assert.equal(
    await expandTemplate(
      "{{ title }} {{date}} {{time}} {{yesterday}} {{tomorrow}} {{date+3d:MM-DD}} {{date+1M}} {{time-5m}} {{monday}}",
      day,
    ),
    "31.01.2027 31.01.2027 14:05 30.01.2027 01.02.2027 02-03 28.02.2027 14:00 {{monday}}",
  );
  const week = (start: number) =>
    periodicVariables("week", calendar(new Date(2027, 2, start)), "gggg-[W]ww", now);
  assert.equal(await expandTemplate("{{sunday:D}} {{ monday:D }} {{date}}", week(7)), "7 8 2027-W11");
  assert.equal(await expandTemplate("{{sunday:D}} {{monday:D}}", week(8)), "14 8");
});

test("a title in YAML reads back as text in every kind of value", async () => {
  const template = `---\na: {{title}}\nb: "[[{{title}}]]" # c\nc: 'x {{title}}'\nd: [k, {{title}}]\ne:\n  - on {{title}}\nf: |-\n  {{title}}\nyear: {{date:YYYY}}\n---\n`;
  const random = seeded(3);
  const pieces = [..."a:#,'\"[]{}&*!|>-%@`\\1".split(""), ": ", " #", "true", "null", "会議"];
  for (let round = 0; round < 300; round++) {
    const title = random
      .some(1, 4, () => random.pick(pieces))
      .join("")
      .trim();
    const text = await expandTemplate(template, coreVariables(title, now));
    const expected = {
      a: title,
      b: `[[${title}]]`,
      c: `x ${title}`,
      d: ["k", title],
      e: [`on ${title}`],
      f: title,
      year: 2026,
    };
    assert.deepEqual(parse(text.slice(4, -4)), expected, text);
  }
  assert.match(await expandTemplate(template, coreVariables("Plain title", now)), /^a: Plain title$/m);
});
