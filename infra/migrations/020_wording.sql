-- The languages on which each embedding model has been tried, so that one added later is tried once too.
create table helpdesk.probed_languages (
    model text not null,
    language text not null,
    primary key (model, language)
);
