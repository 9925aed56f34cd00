import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  InitializeRequestParamsSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { version } from '../../link/version.ts';
import type { ClientFacts, Connection } from '../connection.ts';

const rootsLimitMs = 1000;

/** The SDK would otherwise build a validator for each connection, though few ever need one. */
const jsonSchemaValidator: Pick<AjvJsonSchemaValidator, 'getValidator'> = {
  getValidator: (schema) => new AjvJsonSchemaValidator().getValidator(schema),
};

/** Puts the SDK's server on the transport, given the parameters of `initialize`, if they are valid. */
export function startSdkServer(
  transport: Transport,
  connection: Connection,
  params: unknown,
): ClientFacts | undefined {
  const hello = InitializeRequestParamsSchema.safeParse(params).data;
  if (!hello) return undefined;
  const client: ClientFacts = {
    name: hello.clientInfo.name,
    askForRoot: hello.capabilities.roots && (() => firstRoot(server)),
  };
  const server = new Server(
    { name: 'deckhand', title: 'Deckhand', version },
    {
      capabilities: { tools: { listChanged: true } },
      instructions: connection.instructions(client),
      jsonSchemaValidator,
    },
  );
  server.oninitialized = () => void connection.identify(client);
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: connection.listTools() }));
  void server.connect(transport);
  return client;
}

/** A client that is slow, or has no usable root, is treated as one that offers none. */
async function firstRoot(server: Server): Promise<string | undefined> {
  try {
    const { roots } = await server.listRoots(undefined, { timeout: rootsLimitMs });
    return roots[0] && fileURLToPath(roots[0].uri);
  } catch {
    return undefined;
  }
}
