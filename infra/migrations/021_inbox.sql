-- Accents are also dropped before normalising, which takes time by the square of a stack of them.
create function helpdesk.unaccented(_text text) returns text language sql immutable parallel safe as $$
    select case when octet_length(_text) = length(_text) then lower(_text)
                else regexp_replace(lower(normalize(regexp_replace(_text, '[\u0300-\u036f]+', '', 'g'), NFKD)),
                                    '[\u0300-\u036f\u00ad\u200b-\u200d]', '', 'g') end
$$;

-- The distinct words of a text, without capitals, Latin accents, apostrophes or the commas in 5,000.
-- The two tables below store its results, so changing it takes a migration that fills them again.
create function helpdesk.plain_words(_text text) returns text[] language sql immutable parallel safe as $$
    select array(
        select distinct left(word, 40) collate "C"
        from string_to_table(regexp_replace(regexp_replace(regexp_replace(
            helpdesk.unaccented(_text),
            '[''’ʼ]|(?<=[0-9]),(?=[0-9]{2})', '', 'g'),
            '[0-9]+', ' \& ', 'g'),
            '[^0-9a-z \u00c0-\u0963\u0966-\u1fff\u3040-\ud7ff]+', ' ', 'g'), ' ') word
        where word <> '')
$$;

-- What staff search. It is apart from the conversation, whose row changes several times in a turn.
create table helpdesk.conversation_words (
    conversation_id uuid primary key references helpdesk.conversations on delete cascade,
    words tsvector not null
);
insert into helpdesk.conversation_words
select id, array_to_tsvector(helpdesk.plain_words(left(concat_ws(' ', title, (
    select string_agg(content, ' ') from helpdesk.messages where conversation_id = c.id and role <> 'system'
)), 200000)))
from helpdesk.conversations c;
create index on helpdesk.conversation_words using gin (words) with (gin_pending_list_limit = 256);

-- A tsvector holds at most a megabyte, so a long article has several rows.
create table helpdesk.article_words (
    article_id text not null,
    language text not null,
    words tsvector not null,
    foreign key (article_id, language) references helpdesk.articles on delete cascade on update cascade
);
insert into helpdesk.article_words
select id, language, array_to_tsvector(array_agg(word))
from helpdesk.articles,
     unnest(helpdesk.plain_words(concat_ws(' ', id, title, array_to_string(tags, ' '), content)))
         with ordinality as each (word, place)
group by id, language, place / 4000;
create index on helpdesk.article_words (article_id, language);
create index on helpdesk.article_words using gin (words) with (gin_pending_list_limit = 128);

-- Notes are not messages, so nothing that reads messages can show one to the member or to a model.
create table helpdesk.notes (
    id uuid primary key,
    conversation_id uuid not null references helpdesk.conversations on delete cascade,
    author_id uuid references helpdesk.members on update cascade on delete set null,
    content text not null,
    created_at timestamptz not null
);
create index on helpdesk.notes (conversation_id);
create index on helpdesk.notes (author_id);

create table helpdesk.saved_replies (
    id uuid primary key default gen_random_uuid(),
    title text not null,
    content text not null,
    version integer not null default 1
);
create unique index on helpdesk.saved_replies (lower(title));

alter table helpdesk.staff add column weekly_email boolean not null default true;
-- The last day of the last week that was reported on.
alter table helpdesk.desk add column reported_through date;

-- Questions that an e-mail quotes. Their words are read when it is sent, so erasure leaves no copy.
create table helpdesk.alert_questions (
    alert_id uuid references helpdesk.alerts on delete cascade,
    message_id uuid references helpdesk.messages on delete cascade,
    people integer not null,
    primary key (alert_id, message_id)
);
create index on helpdesk.alert_questions (message_id);
