import '../system.css';
import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { Loaded } from '../../parts/Loaded.tsx';
import { Page } from '../../parts/Page.tsx';
import { KeyRotation } from './KeyRotation.tsx';
import { type Setting, SettingsForm } from './SettingsForm.tsx';

const slugOf = (title: string): string => title.toLowerCase().replaceAll(' ', '-');

function Categories({ settings }: { settings: Setting[] }): ReactNode {
  const [search, setSearch] = useSearch();
  const panels = [
    ...[...new Set(settings.map(({ category }) => category))].map((title) => ({
      title,
      content: <SettingsForm settings={settings.filter(({ category }) => category === title)} />,
    })),
    { title: 'Secret key', content: <KeyRotation /> },
  ];
  const open = panels.find(({ title }) => slugOf(title) === search.category) ?? panels[0]!;
  return (
    <Tabs value={slugOf(open.title)} onChange={(category) => setSearch({ category: category! })} maw={760}>
      <Tabs.List aria-label="Categories" className="categories">
        {panels.map(({ title }) => (
          <Tabs.Tab key={title} value={slugOf(title)}>
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {panels.map(({ title, content }) => (
        <Tabs.Panel key={title} value={slugOf(title)}>
          {content}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

export default function SettingsPage(): ReactNode {
  return (
    <Page title="Settings" description="They hold for every server and worker of this installation.">
      <Loaded query={useApi('GET settings/described')}>
        {({ items }) => <Categories settings={items} />}
      </Loaded>
    </Page>
  );
}
