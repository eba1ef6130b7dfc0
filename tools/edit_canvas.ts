import { defineTool, extensionOf, hasCode, MynoteError, type Vault, z } from "mynote-mcp";

/** The layout's time grows faster than the graph. */
const MAX_NODES = 50;
const MAX_EDGES = 80;
const MAX_COORDINATE = 10_000_000;

// Refinements, since bounds and patterns would take room in the tool list.
const text = z.string().optional();
const atMost = (limit: number) =>
  [(list: unknown[]) => list.length <= limit, `give at most ${limit} in one call`] as const;
const position = z.int().refine((value) => Math.abs(value) <= MAX_COORDINATE, "is too far out");
const size = position.refine((value) => value > 0, "must be above 0").optional();
const color = z
  .string()
  .refine((value) => /^(?:[1-6]|#[\da-f]{6}|)$/i.test(value), 'must be "1" to "6", or like "#ff8800"');
const node = z.strictObject({
  id: text,
  text,
  file: text,
  url: z
    .string()
    .refine((value) => URL.canParse(value), "must be a full address")
    .optional(),
  group: text.describe("Label; with a card, the group it joins"),
  near: text,
  color: color.optional(),
  x: position.optional(),
  y: position.optional(),
  width: size,
  height: size,
});
const edge = z.strictObject({ id: text, from: text, to: text, label: text, color: color.optional() });

/** An existing canvas by its name or path, or else the path of a new one. */
async function canvasPath(vault: Vault, name: string): Promise<string> {
  const isLink = name.endsWith("]]");
  const wanted = isLink || extensionOf(name) === "canvas" ? name : `${name}.canvas`;
  let path = wanted;
  try {
    if (!/^(?:md|base)$/.test(extensionOf(name)))
      ({ path } = await vault.find(wanted, { anyKind: true, forWrite: true }));
    else path = name;
  } catch (error) {
    if (isLink || !hasCode(error, "FILE_NOT_FOUND")) throw error;
  }
  if (extensionOf(path) === "canvas") return path;
  throw new MynoteError("INVALID_PATH", `${path} is not a .canvas file.`);
}

/** A file card holds a full path. */
async function withFullPath(vault: Vault, card: z.output<typeof node>) {
  if (card.file === undefined) return card;
  const { path, subpath, ambiguous } = await vault.find(card.file, { anyKind: true });
  if (!ambiguous) return { ...card, file: path, subpath };
  throw new MynoteError("AMBIGUOUS", `"${card.file}" fits several files. Give the full path of one.`, {
    candidates: [path, ...ambiguous],
  });
}

export default defineTool({
  name: "edit_canvas",
  description:
    "Make or edit a canvas (mind map, diagram) of cards and arrows. A known id is updated, any other added. Cards without x, y are laid out. near, from, to and remove take ids.",
  toolset: "edit",
  effect: "destructive",
  aliases: { path: "canvas", note: "canvas" },
  input: {
    canvas: z.string(),
    nodes: z
      .array(node)
      .refine(...atMost(MAX_NODES))
      .optional(),
    edges: z
      .array(edge)
      .refine(...atMost(MAX_EDGES))
      .optional(),
    remove: z.array(z.string()).optional(),
    expectedHash: text,
  },
  async run({ canvas, nodes = [], edges = [], remove = [], expectedHash }, { vault }) {
    if (nodes.length + edges.length + remove.length === 0) {
      throw new MynoteError("INVALID_ARGUMENT", "Give nodes, edges or remove.");
    }
    const path = await canvasPath(vault, canvas);
    const change = {
      nodes: await Promise.all(nodes.map((card) => withFullPath(vault, card))),
      edges,
      remove,
    };
    return vault.editCanvas(path, change, expectedHash);
  },
});
