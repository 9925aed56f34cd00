import { execa } from 'execa';
import { makeFolder, throwawayEnv } from '../data/folders.ts';
import type { Bench } from '../workload.ts';

export interface SecondRepository {
  folder: string;
  git: (...args: string[]) => Promise<string>;
  /** Gives the tree's id. */
  checkpoint: () => Promise<string>;
}

/** How other agents keep checkpoints: a git folder of their own, with the project as its work tree. */
export async function secondRepository(bench: Bench, root: string): Promise<SecondRepository> {
  const folder = makeFolder(bench);
  const env = { ...throwawayEnv(bench), GIT_DIR: folder, GIT_WORK_TREE: root };
  const git = async (...args: string[]): Promise<string> =>
    (await execa('git', args, { cwd: root, env, extendEnv: false })).stdout;
  await git('init', '-q');
  return { folder, git, checkpoint: () => git('add', '-A').then(() => git('write-tree')) };
}
