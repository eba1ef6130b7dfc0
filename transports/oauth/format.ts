// The format of oauth.json. Later releases must open it: add optional fields, or else raise the version.
import { z } from "zod";

export const FORMAT_VERSION = 1;

const hash = z.string().regex(/^[0-9a-f]{64}$/);
const time = z.iso.datetime();

const passphrase = z.looseObject({
  algorithm: z.literal("scrypt"),
  N: z.int().positive(),
  r: z.int().positive(),
  p: z.int().positive(),
  salt: z.hex(),
  hash,
});

const client = z.looseObject({
  id: z.string(),
  name: z.string(),
  redirectUris: z.array(z.url()),
  secretHash: hash.optional(),
  registeredAt: time,
  /** When the owner last allowed it. Such a client is never evicted. */
  approvedAt: time.optional(),
});

/** The tokens of one reply. */
const pair = z.looseObject({ accessHash: hash, refreshHash: hash, issuedAt: time });

const grant = z.looseObject({
  id: z.string(),
  clientId: z.string(),
  redirectUri: z.url(),
  /** A name under `clients` in the config, or null for read-only access. */
  policy: z.string().nullable(),
  /** The only address at which its tokens work. */
  resource: z.string(),
  createdAt: time,
  /** Of the part that all its refresh tokens share, by which one of any age is recognised. */
  familyHash: hash,
  /** Oldest first. There are several when a refresh was repeated. */
  current: z.array(pair).min(1),
  /** The pair that was traded for those. `replyUsed` says that the client is known to have got one of them. */
  previous: pair.extend({ spentAt: time, replyUsed: z.boolean() }).optional(),
});

export const stateSchema = z.looseObject({
  version: z.literal(FORMAT_VERSION),
  passphrase: passphrase.optional(),
  clients: z.array(client),
  grants: z.array(grant),
});

export type State = z.output<typeof stateSchema>;
export type StoredPassphrase = z.output<typeof passphrase>;
export type Client = z.output<typeof client>;
export type Grant = z.output<typeof grant>;
export type Pair = z.output<typeof pair>;
