import { z } from 'zod';

const secretFiles = [
  '.env',
  '.env.*',
  '!.env*.{example,sample,template,dist,defaults}',
  'id_{rsa,dsa,ecdsa,ed25519,ecdsa_sk,ed25519_sk}',
  '*.{pem,key,p12,pfx,ppk,jks,keystore}',
];

const names = z.array(z.string().min(1));

export const preferencesSchema = z.strictObject({
  secretFiles: names.default(secretFiles),
  projectRootMarkers: names.default(['.git']),
  configPath: z.string().min(1).default('.agents/mcp.json'),
  serverWaitSeconds: z.number().min(0).max(600).default(10),
  undoDays: z.number().positive().default(7),
  undoMegabytes: z.number().positive().default(1024),
  resultMegabytes: z.number().positive().default(128),
});

export type Preferences = z.infer<typeof preferencesSchema>;
