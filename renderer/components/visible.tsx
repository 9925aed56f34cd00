import type { ReactNode } from 'react';
import { visibleText } from '../../main/contract/wording.ts';

/** Text from an agent or a disk, with control and direction characters spelled out. */
export function Visible({ text, isMultiline }: { text: string; isMultiline?: boolean }): ReactNode {
  return <bdi>{isMultiline ? visibleLines(text) : visibleText(text)}</bdi>;
}

export function Code({ text }: { text: string }): ReactNode {
  return (
    <code>
      <Visible text={text} />
    </code>
  );
}

export function CodeBlock({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <pre className="code-block" role="group" aria-label={label} tabIndex={0}>
      {visibleLines(text)}
    </pre>
  );
}

export function visibleLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replaceAll(/[^\t\n]+/g, visibleText);
}
