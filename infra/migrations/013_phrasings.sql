-- On a phrasing's row: the passage that the admin chose in that row's language, as it then read.
-- Null leads to wherever in the article search finds best.
alter table helpdesk.passages add column leads_to text;

-- By language, then by phrasing.
alter table helpdesk.deleted_phrasings add column leads_to jsonb not null default '{}';

-- The phrasings that a text last came with, so that the next import applies only what its source changed.
create table helpdesk.imported_phrasings (
    article_id text not null,
    language text not null,
    listed jsonb not null,  -- Each phrasing with its chosen passage, or null.
    added text[] not null,  -- Those that were new to the article. The others are an admin's.
    primary key (article_id, language),
    foreign key (article_id, language) references helpdesk.articles on delete cascade on update cascade
);

-- A question stays open, with its article named, while its asker may not read that article.
alter table helpdesk.gap_questions drop constraint gap_questions_check,
    add check (article_id is not null or state <> 'answered');
create index on helpdesk.gap_questions (article_id) where state = 'open' and article_id is not null;

-- What an admin said to making a phrasing of a question for which its asker took a choice.
create table helpdesk.reviewed_choices (
    question_id uuid primary key references helpdesk.messages on delete cascade,
    declined_for bigint  -- The passage that it should not lead to. Null when it was accepted.
);

-- Phrasings that an admin removed, which no import adds again. Their words may be personal, so they are not kept.
create table helpdesk.removed_phrasings (
    article_id text not null,
    digest text not null,
    primary key (article_id, digest)
);
