import './workflows.css';
import { Badge, Button, Chip, Group, Paper, Text, Title } from '@mantine/core';
import { Play, Search, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../access/me.ts';
import { useAll, usePages } from '../api/queries.ts';
import type { Card } from '../api/types.ts';
import { useSearch } from '../frame/search.ts';
import { ProjectFilter, TextFilter } from '../parts/address-filters.tsx';
import { ButtonLink, ofWorkflow, WorkflowLink } from '../parts/links.tsx';
import { Loaded } from '../parts/Loaded.tsx';
import { Empty, Page } from '../parts/Page.tsx';
import { More } from '../parts/Rows.tsx';
import { FirstSteps, NewWorkflow } from './FirstSteps.tsx';

const SHOWN_TAGS = 16;

function commonTags(cards: readonly Card[]): string[] {
  const counts = new Map<string, number>();
  for (const tag of cards.flatMap(({ tags }) => tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return [...counts]
    .sort(([a, first], [b, second]) => second - first || a.localeCompare(b))
    .slice(0, SHOWN_TAGS)
    .map(([tag]) => tag);
}

function WorkflowCard({ card }: { card: Card }): ReactNode {
  const { name, project, title, description, tags } = card;
  return (
    <Paper withBorder component="li" className="card">
      <div>
        <Title order={2} fz="md">
          <WorkflowLink name={name} project={project}>
            {title ?? name}
          </WorkflowLink>
        </Title>
        <Text size="xs" c="dimmed" className="prose">
          {[project, title && name].filter(Boolean).join(' / ')}
        </Text>
      </div>
      <Text size="sm" lineClamp={3} className="prose">
        {description}
      </Text>
      <Group justify="space-between" align="flex-end" wrap="nowrap" mt="auto">
        <Group gap={4} miw={0}>
          {[...new Set(tags)].map((tag) => (
            <Badge key={tag} color="gray">
              {tag}
            </Badge>
          ))}
        </Group>
        {useMe().may('launch', project) && (
          <ButtonLink
            size="xs"
            variant="default"
            flex="none"
            leftSection={<Play size={14} />}
            to="/workflows/$name/launch"
            {...ofWorkflow(card)}
            aria-label={`Launch ${title ?? name}`}
          >
            Launch
          </ButtonLink>
        )}
      </Group>
    </Paper>
  );
}

export default function CataloguePage(): ReactNode {
  const [{ search, tag, project }, change] = useSearch();
  const all = useAll('GET workflows').data;
  const query = usePages('GET workflows', { query: { search, tag, project, limit: 60 } });
  const tags = [...new Set([...commonTags(all ?? []), ...(tag ? [tag] : [])])];
  const clear = (
    <Button variant="default" onClick={() => change({ search: '', tag: '', project: '' })}>
      Clear the filters
    </Button>
  );
  const description = 'The workflows that you can see.';
  if (all?.length === 0) {
    return (
      <Page title="Catalogue" description={description}>
        <FirstSteps />
      </Page>
    );
  }
  return (
    <Page title="Catalogue" description={description} actions={<NewWorkflow project={project} />}>
      <Group gap="xs" role="search">
        <TextFilter
          by="search"
          flex="3 1 14rem"
          aria-label="Search workflows"
          placeholder="Search workflows"
          leftSection={<Search />}
        />
        <ProjectFilter flex="1 1 10rem" />
        {tags.length > 0 && (
          <Group gap={6} w="100%" role="group" aria-label="Tags">
            {tags.map((one) => (
              <Chip
                key={one}
                size="xs"
                variant="outline"
                checked={one === tag}
                onChange={(isOn) => change({ tag: isOn ? one : '' })}
              >
                {one}
              </Chip>
            ))}
          </Group>
        )}
      </Group>
      <Loaded query={query}>
        {(cards) =>
          cards.length === 0 ? (
            <Empty icon={SearchX} title="No workflow fits" action={clear}>
              Names, titles, descriptions and tags are searched.
            </Empty>
          ) : (
            <ul className="cards" aria-label="Workflows">
              {cards.map((card) => (
                <WorkflowCard key={`${card.project} ${card.name}`} card={card} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  );
}
