-- On a passage of text: questions that it answers, written by a model, one a line. They are only ever matched,
-- never shown. Null until the model has been asked.
alter table helpdesk.passages add column questions text, add column questions_tried_at timestamptz;
create index passages_without_questions on helpdesk.passages (questions_tried_at nulls first)
where kind = 'text' and questions is null;
