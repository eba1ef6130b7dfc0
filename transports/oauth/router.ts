import { unescape } from "node:querystring";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { metadataHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/metadata.js";
import { createOAuthMetadata, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import express, { type ErrorRequestHandler, type Express, type RequestHandler } from "express";
import { messageOf } from "../../core/base/errors.ts";
import type { Logger } from "../../core/base/log.ts";
import { AUTH_METHODS, type Clients } from "./clients.ts";
import { issuerOf } from "./consent.ts";
import { fetchDescription, publisherOf, UnreadDocument } from "./documents.ts";
import { CONSENT_PATH, sendProblem } from "./page.ts";
import { createProvider, type Parts } from "./provider.ts";
import { withParameters } from "./redirects.ts";
import { hashOf } from "./secrets.ts";
import { addressOf, type Allowance, Throttle } from "./throttle.ts";
import { wordingFor } from "./wording.ts";

/** Slow enough that a new client outlasts its consent page, however many register after it. */
export const REGISTRATIONS: Allowance = { perAddress: 30, total: 90, windowMs: 15 * 60_000 };

const SERVER_METADATA = "/.well-known/oauth-authorization-server";
const BARE_RESOURCE_METADATA = "/.well-known/oauth-protected-resource";
export const RESOURCE_METADATA = `${BARE_RESOURCE_METADATA}/mcp`;
export const PATHS = [
  SERVER_METADATA,
  BARE_RESOURCE_METADATA,
  RESOURCE_METADATA,
  "/register",
  "/authorize",
  CONSENT_PATH,
  "/token",
  "/revoke",
];

/** The SDK's auth router, and in front of it what it lacks. */
export function createRouter(parts: Parts, log: Logger): Express {
  const { resource, consent, clients } = parts;
  const issuer = issuerOf(resource);
  // The SDK's limits go by the socket's address. Behind a proxy, one stranger would use up everyone's refreshes.
  const unlimited = { rateLimit: false } as const;
  const options = {
    provider: createProvider(parts),
    issuerUrl: new URL(issuer),
    resourceServerUrl: resource,
    resourceName: "mynote-mcp",
    authorizationOptions: unlimited,
    tokenOptions: unlimited,
    revocationOptions: unlimited,
    clientRegistrationOptions: { ...unlimited, clientSecretExpirySeconds: 0, clientIdGeneration: false },
  };
  const metadata = {
    ...createOAuthMetadata(options),
    scopes_supported: ["offline_access"],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: true,
  };
  const form = express.urlencoded({ extended: false, inflate: false });
  const registrations = new Throttle(REGISTRATIONS);

  return express()
    .disable("x-powered-by")
    .use(SERVER_METADATA, metadataHandler(metadata))
    .all(BARE_RESOURCE_METADATA, (request, _response, next) => {
      request.url = RESOURCE_METADATA;
      next();
    })
    .post("/register", throttled(registrations))
    .use(
      "/authorize",
      errorsAsPages(issuer),
      form,
      readDocument(clients, throttled(registrations), metadata, log),
    )
    .post(CONSENT_PATH, form, (request, response) => consent.decide(request, response))
    .all(CONSENT_PATH, (_request, response) => sendProblem(response, 400, wordingFor(response).startAgain))
    .post(["/token", "/revoke"], form, hashClientSecret)
    .use(mcpAuthRouter(options))
    .use(answerError(log));
}

function throttled(throttle: Throttle): RequestHandler {
  return (request, response, next) => {
    const { retryAfter } = throttle.take(addressOf(request));
    if (retryAfter === undefined) return next();
    response.status(429).setHeader("retry-after", retryAfter);
    response.json({ error: "too_many_requests", error_description: `Try again in ${retryAfter} seconds.` });
  };
}

/** Fetching a client's metadata document takes the place of its registration, and counts as one. */
function readDocument(
  clients: Clients,
  throttle: RequestHandler,
  metadata: { client_id_metadata_document_supported: boolean },
  log: Logger,
): RequestHandler {
  return (request, response, next) => {
    const id: unknown = (request.method === "POST" ? request.body : request.query)?.client_id;
    if (typeof id !== "string" || !publisherOf(id) || clients.isFresh(id)) return next();
    const refuse = (error: unknown): void =>
      error instanceof OAuthError ? void response.status(400).json(error.toResponseObject()) : next(error);
    const doWithout = (error: unknown): void => {
      if (!(error instanceof UnreadDocument) || error.status === 404 || error.status === 410) throw error;
      // claude.ai turns away some data centres. Its apps register instead where documents are not offered.
      if (error.status === 403 && publisherOf(id) === "claude.ai")
        metadata.client_id_metadata_document_supported = false;
      if (!clients.isApproved(id)) throw error;
    };
    return throttle(request, response, () => {
      fetchDescription(id, log)
        .then((description) => clients.describe(id, description), doWithout)
        .then(() => next(), refuse);
    });
  };
}

/**
 * The SDK answers a bad authorization request with JSON, or with a redirect that lacks `iss`. A person is
 * reading, and since anyone may register, a redirect without a click would let this address lead anywhere.
 */
function errorsAsPages(issuer: string): RequestHandler {
  return (_request, response, next) => {
    const { refused } = wordingFor(response);
    Object.assign(response, {
      json: (error: { error_description: string }) =>
        sendProblem(response, response.statusCode, refused(reasonIn(error.error_description))),
      redirect(_status: number, location: string) {
        const problem = refused(reasonIn(new URL(location).searchParams.get("error_description")!));
        sendProblem(response, 400, problem, withParameters(location, { iss: issuer }));
      },
    });
    next();
  };
}

function reasonIn(description: string): string {
  // For a parameter that fails its schema, the description is the validator's issues as JSON.
  const names = Array.from(description.matchAll(/"path": \[\s*"(\w+)"/g), ([, name]) => name);
  return names.length > 0 ? `Missing or unsupported: ${names.join(", ")}` : description;
}

/** The SDK compares a secret from the body with the stored one, which is a hash. It knows no Basic scheme. */
const hashClientSecret: RequestHandler = (request, _response, next) => {
  const body: Record<string, unknown> = (request.body ??= {});
  const basic = /^Basic +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
  if (basic) {
    [body.client_id, body.client_secret] = Buffer.from(basic, "base64")
      .toString()
      .split(":", 2)
      .map(unescape);
  }
  if (typeof body.client_secret === "string") body.client_secret = hashOf(body.client_secret);
  next();
};

/** Express's own handler would print a parser's message, which can quote the body. */
function answerError(log: Logger): ErrorRequestHandler {
  return (error: { status?: number }, request, response, _next) => {
    const { status = 500 } = error;
    if (status >= 500) log.error(`Could not serve ${request.path}: ${messageOf(error)}`);
    const [code, description] =
      status >= 500
        ? ["server_error", "Internal error. The server's log has the cause."]
        : ["invalid_request", status === 413 ? "The body is too large." : "The body cannot be read."];
    response.status(status).json({ error: code, error_description: description });
  };
}
