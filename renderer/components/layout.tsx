import { TriangleAlert, type LucideIcon } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { Visible } from './visible.tsx';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

interface Titled {
  title: string;
  tools?: ReactNode;
  children: ReactNode;
}

/** `isSplit` fills the height, for a list beside its detail; otherwise the page scrolls as one. */
export function Page({
  title,
  tools,
  isSplit,
  children,
}: Titled & { isSplit?: boolean }): ReactNode {
  return (
    <main className="page">
      <header className="page-head">
        <h1>{title}</h1>
        {tools}
      </header>
      {isSplit ? (
        children
      ) : (
        <div className="page-body" role="group" aria-label={title} tabIndex={0}>
          {children}
        </div>
      )}
    </main>
  );
}

export function Section({
  title,
  note,
  tools,
  children,
}: Titled & { note?: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="section">
      <div className="section-head">
        <h2 id={id}>
          <Visible text={title} />
        </h2>
        {tools}
      </div>
      {note && <p className="muted">{note}</p>}
      {children}
    </section>
  );
}

/** One line of a card: what it is about on the left, its controls on the right. */
export function Row({
  title,
  detail,
  children,
}: {
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="row">
      <div className="row-text">
        <div className="row-title">{title}</div>
        {detail && <div className="muted">{detail}</div>}
      </div>
      {children && <div className="actions">{children}</div>}
    </div>
  );
}

export function Empty({
  Icon,
  title,
  children,
}: {
  Icon: LucideIcon;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Badge({
  tone = 'plain',
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

/** Shows nothing without a text, so it can stand wherever something may have gone wrong. */
export function Problem({
  text,
  tone = 'bad',
}: {
  text: string | null | undefined;
  tone?: Tone;
}): ReactNode {
  if (!text) return null;
  return (
    <p className={`problem ${tone}`}>
      <TriangleAlert />
      <Visible text={text} isMultiline />
    </p>
  );
}

export function Facts({
  facts,
}: {
  facts: Record<string, string | false | null | undefined>;
}): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Visible text={value} />
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
