import type { Level } from '../../../main/contract/access.ts';
import { useFeedback } from '../../components/feedback.tsx';
import { baseName } from '../../components/format.ts';
import { Code } from '../../components/visible.tsx';
import { LevelChoice } from './level-choice.tsx';

/** Returns a function that asks which level a folder should have. It gives undefined on Cancel. */
export function useAskLevel(): (folder: string, initial: Level) => Promise<Level | undefined> {
  const { ask } = useFeedback();
  return async (folder, initial) => {
    let chosen = initial;
    const body = (
      <>
        <Code text={folder} />
        <LevelChoice initial={initial} onChange={(level) => (chosen = level)} />
      </>
    );
    const title = `What may agents do in ${baseName(folder)}?`;
    return (await ask({ title, body, verb: 'Allow', isHarmless: true })) ? chosen : undefined;
  };
}
