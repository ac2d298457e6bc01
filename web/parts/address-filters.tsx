import { Select } from '@mantine/core';
import { Search } from 'lucide-react';
import type { ComponentProps, ElementType, ReactNode } from 'react';
import { type Right, useMe } from '../access/me.ts';
import { useSearch } from '../frame/search.ts';
import { ProjectSelect } from './ProjectSelect.tsx';
import { SearchBox } from './SearchBox.tsx';

/** Whether each word that was typed is in one of the texts. */
export function matches(typed: string | undefined, texts: (string | null)[]): boolean {
  const all = texts.join(' ').toLowerCase();
  return (typed ?? '')
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

type Props<Control extends ElementType> = { by: string } & Omit<
  ComponentProps<Control>,
  'value' | 'onChange'
>;

/** A filter that lives in the address as `?by=text`, like those below. */
export function TextFilter({ by, ...input }: Props<typeof SearchBox>): ReactNode {
  const [search, setSearch] = useSearch();
  return <SearchBox {...input} value={search[by]} onChange={(text) => setSearch({ [by]: text })} />;
}

export function SearchFilter(input: Omit<Props<typeof SearchBox>, 'by'>): ReactNode {
  return <TextFilter by="q" leftSection={<Search />} {...input} />;
}

export function ChoiceFilter({ by, ...select }: Props<typeof Select<string>>): ReactNode {
  const [search, setSearch] = useSearch();
  return (
    <Select
      clearable
      {...select}
      value={search[by] ?? null}
      onChange={(chosen) => setSearch({ [by]: chosen ?? undefined })}
    />
  );
}

export function ProjectFilter(select: Omit<Props<typeof ProjectSelect>, 'by'>): ReactNode {
  const [search, setSearch] = useSearch();
  return <ProjectSelect {...select} value={search.project} onChange={(project) => setSearch({ project })} />;
}

/** The project that something new starts with: that of the filter, else the only one that is possible. */
export function useLikelyProject(right: Right): string | undefined {
  const me = useMe();
  const [{ project }] = useSearch();
  if (me.may(right, project)) return project;
  const [only, other] = Object.keys(me.account.rights).filter((name) => me.may(right, name));
  return other === undefined ? only : undefined;
}
