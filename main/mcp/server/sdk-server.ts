import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  InitializeRequestParamsSchema,
  LATEST_PROTOCOL_VERSION,
  ListToolsRequestSchema,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { version } from '../../platform/version.ts';
import type { ClientChannel } from '../client-channel.ts';
import type { Params } from '../json-rpc.ts';
import type { ClientInfo, ConnectionHandler } from './handler.ts';

const rootsTimeoutMs = 1000;

/** These must be declared before the project, and so its servers, can be known. */
const proxyCapabilities = {
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
  tasks: { cancel: {}, requests: { tools: { call: {} } } },
};

/** The SDK would otherwise build a validator for each connection, though few ever need one. */
const jsonSchemaValidator: Pick<AjvJsonSchemaValidator, 'getValidator'> = {
  getValidator: (schema) => new AjvJsonSchemaValidator().getValidator(schema),
};

/** Puts the SDK's server on the transport, given the parameters of `initialize`, if they are valid. */
export function startSdkServer(
  transport: Transport,
  connection: ConnectionHandler,
  params: Params | undefined,
  channel: Omit<ClientChannel, 'initializeParams'>,
): ClientInfo | undefined {
  const initializeParams = InitializeRequestParamsSchema.safeParse(params).data;
  if (!initializeParams) return undefined;
  const protocolVersion = SUPPORTED_PROTOCOL_VERSIONS.includes(initializeParams.protocolVersion)
    ? initializeParams.protocolVersion
    : LATEST_PROTOCOL_VERSION;
  const client: ClientInfo = {
    channel: { ...channel, initializeParams: { ...params, protocolVersion } },
    name: initializeParams.clientInfo.name,
    askForRoot: initializeParams.capabilities.roots && (() => firstRoot(server)),
  };
  const server = new Server(
    { name: 'deckhand', title: 'Deckhand', version },
    {
      capabilities: {
        tools: { listChanged: true },
        ...(connection.mountsServers && proxyCapabilities),
      },
      instructions: connection.instructions(client),
      jsonSchemaValidator,
    },
  );
  server.oninitialized = () => void connection.identify(client);
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: await connection.listTools(client),
  }));
  void server.connect(transport);
  return client;
}

/** A client that is slow, or has no usable root, is treated as one that offers none. */
async function firstRoot(server: Server): Promise<string | undefined> {
  try {
    const { roots } = await server.listRoots(undefined, { timeout: rootsTimeoutMs });
    return roots[0] && fileURLToPath(roots[0].uri);
  } catch {
    return undefined;
  }
}
