alter table helpdesk.messages
    -- On a reply that was unsure: the passages that it offered.
    add column choices jsonb not null default '[]',
    -- On the reply to one of those: its id, or 'none'.
    add column choice text;

-- A passage that a member chose as the answer to their question.
create table helpdesk.taken_choices (
    reply_id uuid primary key references helpdesk.messages on delete cascade,  -- The reply that gave it.
    question_id uuid not null references helpdesk.messages on delete cascade,  -- The question that it was offered for.
    article_id text not null,
    language text not null,
    passage text not null,  -- As it was quoted.
    passage_ids bigint[] not null,
    taken_at timestamptz not null
);
create index on helpdesk.taken_choices (question_id);

-- The member asked in words for the conversation's language, so the language that they write in does not change it.
alter table helpdesk.conversations add column language_asked_for boolean not null default false;
