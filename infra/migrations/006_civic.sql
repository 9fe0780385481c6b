create table helpdesk.photos (
    id uuid primary key default gen_random_uuid(),
    position bigint generated always as identity,
    conversation_id uuid not null references helpdesk.conversations on delete cascade,
    -- Of the file as it was sent, so that a retried upload is stored once.
    digest bytea not null,
    sent_bytes integer not null,
    width integer not null,
    height integer not null,
    jpeg bytea not null check (octet_length(jpeg) <= 500000),
    created_at timestamptz not null,
    unique (conversation_id, digest)
);
alter table helpdesk.photos alter jpeg set storage external;  -- JPEG does not compress.

-- A row exists only once the member has agreed to a draft.
create table helpdesk.letters (
    conversation_id uuid primary key references helpdesk.conversations on delete cascade,
    -- A `Letter`, as shared/letters/letter.py validates it.
    letter jsonb not null,
    -- The fields that the member has set, which the model may not change.
    edited text[] not null default '{}',
    -- Ids of the articles that a search has shown for this letter. It may cite those, and the replies' sources.
    retrieved text[] not null default '{}'
);

-- The assistant has offered a draft in reply to this message. Only the member's next message can accept.
create table helpdesk.letter_offers (
    conversation_id uuid primary key references helpdesk.conversations on delete cascade,
    question_id uuid not null references helpdesk.messages on delete cascade
);
create index on helpdesk.letter_offers (question_id);

create table helpdesk.reports (
    -- Changes with the text or the position, so that an approval covers only what staff saw.
    id uuid primary key default gen_random_uuid(),
    conversation_id uuid not null unique references helpdesk.letters on delete cascade,
    summary text not null,
    -- The type cannot hold a position finer than about 110 m.
    latitude numeric(5, 3) not null,
    longitude numeric(6, 3) not null,
    status text not null default 'pending' check (status in ('pending', 'approved', 'rejected')),
    consented_at timestamptz not null
);
create index on helpdesk.reports (status, consented_at);

-- What a turn needs to know of photos and a letter, or null when there is nothing. It is part of the turn's
-- first round trip. `expects` lists the short messages that are for the model here, rather than small talk.
create function helpdesk.attachments(_conversation uuid) returns jsonb language plpgsql stable as $$
declare
    photos integer := (select count(*) from helpdesk.photos where conversation_id = _conversation);
    draft helpdesk.letters;
    offered boolean := exists (
        select from helpdesk.letter_offers where conversation_id = _conversation and question_id = (
            select question_id from helpdesk.messages where conversation_id = _conversation and role <> 'user'
            order by position desc limit 1
        )
    );
begin
    select * into draft from helpdesk.letters where conversation_id = _conversation;
    if not (found or offered) then
        return case when photos > 0 then jsonb_build_object('photos', photos) end;
    end if;
    return jsonb_build_object(
        'photos', photos, 'offered', offered, 'letter', draft.letter, 'edited', coalesce(draft.edited, '{}'),
        'expects', array_remove(array[case when offered then 'yes' end, case when found then 'letter' end], null),
        'said', array(
            select content from (
                select content, position from helpdesk.messages
                where conversation_id = _conversation and role = 'user' order by position desc limit 40
            ) latest order by position
        )
    );
end $$;
