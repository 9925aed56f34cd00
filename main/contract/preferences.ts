import { z } from 'zod';

export const defaultSecretFiles = [
  '.env',
  '.env.*',
  '!.env*.{example,sample,template,dist,defaults}',
  'id_{rsa,dsa,ecdsa,ed25519,ecdsa_sk,ed25519_sk}',
  '*.{pem,key,p12,pfx,ppk,jks,keystore}',
];

const names = z.array(z.string().min(1, 'cannot have an empty line'));
const positive = z.number('must be a number').positive('must be more than 0');
const seconds = 'must be a number from 0 to 600';

export const preferencesSchema = z.strictObject({
  secretFiles: names.default(defaultSecretFiles),
  projectRootMarkers: names.default(['.git']),
  configPath: z.string().min(1, 'cannot be empty').default('.agents/mcp.json'),
  serverWaitSeconds: z.number(seconds).min(0, seconds).max(600, seconds).default(10),
  undoDays: positive.default(7),
  undoMegabytes: positive.default(1024),
  resultMegabytes: positive.default(128),
});

export type Preferences = z.infer<typeof preferencesSchema>;
