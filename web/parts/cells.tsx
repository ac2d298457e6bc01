import './cells.css';
import { type ButtonProps, Group } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface EntryProps {
  icon?: LucideIcon;
  title: ReactNode;
  /** Next to the title. */
  tags?: ReactNode;
  note?: ReactNode;
  children?: ReactNode;
}

/** What a row is about, with smaller lines below. */
export function Entry({ icon: Icon, title, tags, note, children }: EntryProps): ReactNode {
  return (
    <div className="entry">
      {Icon && <Icon />}
      <div>
        <div className="entry-title">
          <span>{title}</span>
          {tags}
        </div>
        {note && <div className="note">{note}</div>}
        {children}
      </div>
    </div>
  );
}

export function Tag({
  tone,
  children,
}: {
  tone?: 'good' | 'notable' | 'bad';
  children: ReactNode;
}): ReactNode {
  return (
    <span className="tag" data-tone={tone}>
      {children}
    </span>
  );
}

export function Muted({ children }: { children: ReactNode }): ReactNode {
  return <span className="muted">{children}</span>;
}

/** Says that a change went through, where nothing else shows it. */
export function Done({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="done" role="status">
      {children}
    </span>
  );
}

export function Tags({ of, none = 'None' }: { of: readonly string[]; none?: string }): ReactNode {
  if (of.length === 0) return <Muted>{none}</Muted>;
  return (
    <Group gap={4}>
      {[...new Set(of)].map((text) => (
        <Tag key={text}>{text}</Tag>
      ))}
    </Group>
  );
}

export type LabelledButton = ButtonProps & { 'aria-label'?: string };

/** The props of a button in a row. A phone shows only its icon, and a screen reader also hears what it is for. */
export function rowButton(Icon: LucideIcon, text: string, subject: string): LabelledButton {
  return {
    variant: 'default',
    size: 'xs',
    className: 'row-button',
    leftSection: <Icon size={14} />,
    'aria-label': `${text} ${subject}`,
    children: text,
  };
}
