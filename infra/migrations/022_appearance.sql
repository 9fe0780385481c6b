-- What admins changed in the console, by the setting's name. For the rest, desk.toml holds.
alter table helpdesk.desk
    add column edits jsonb not null default '{}',
    add column logo bytea;
