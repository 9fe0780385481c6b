"""The same turn, as it is usually written with LangChain. `python main.py < passages.json` fills its store.

It checks the token, loads the history, embeds the question, takes the five nearest passages, asks for a
structured answer and saves both messages. It has no quota, ledger, cache, tiers, keyword search or check.
"""

import json
import os
import sys

import functions_framework
import jwt
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_google_genai import ChatGoogleGenerativeAI, GoogleGenerativeAIEmbeddings
from langchain_postgres import PGVector, PostgresChatMessageHistory
from psycopg_pool import ConnectionPool
from pydantic import BaseModel

DATABASE_URL = os.environ["DATABASE_URL"]
GEMINI_URL = os.environ["GOOGLE_GEMINI_BASE_URL"]


class Answer(BaseModel):
    classification: str
    answered: bool
    sources_used: list[int]
    response: str


prompt = ChatPromptTemplate(
    [
        ("system", "Answer from the numbered passages alone, and cite them. Say so if they do not tell."),
        MessagesPlaceholder("history"),
        ("human", "Passages:\n{passages}\n\nQuestion: {question}"),
    ]
)
model = ChatGoogleGenerativeAI(model="gemini-3.5-flash-lite", base_url=GEMINI_URL, thinking_level="minimal")
chain = prompt | model.with_structured_output(Answer)
store = PGVector(
    GoogleGenerativeAIEmbeddings(model="gemini-embedding-2", base_url=GEMINI_URL, output_dimensionality=768),
    connection=DATABASE_URL.replace("postgresql://", "postgresql+psycopg://"),
    embedding_length=768,
)
retriever = store.as_retriever(search_kwargs={"k": 5})
# The framework imports this file and then forks, so the pool's threads must start later.
pool = ConnectionPool(DATABASE_URL, min_size=1, max_size=5, open=False, kwargs={"autocommit": True})


@functions_framework.http
def message(request):
    jwt.decode(
        request.headers["Authorization"].removeprefix("Bearer "),
        os.environ["SUPABASE_JWT_SECRET"],
        ["HS256"],
        audience="authenticated",
    )
    conversation, question = request.json["conversation_id"], request.json["message"]
    pool.open()
    with pool.connection() as connection:
        history = PostgresChatMessageHistory(
            "chat_history", conversation, sync_connection=connection
        ).messages
    documents = retriever.invoke(question)
    passages = "\n\n".join(
        f"[{number}] {document.metadata['title']}\n{document.page_content}"
        for number, document in enumerate(documents, 1)
    )
    answer = chain.invoke({"history": history, "passages": passages, "question": question})
    with pool.connection() as connection:
        PostgresChatMessageHistory("chat_history", conversation, sync_connection=connection).add_messages(
            [HumanMessage(question), AIMessage(answer.response)]
        )
    return {"content": answer.response, "sources": [documents[n - 1].metadata for n in answer.sources_used]}


if __name__ == "__main__":
    rows = json.load(sys.stdin)
    store.add_texts([row.pop("text") for row in rows], rows)
    with pool, pool.connection() as connection:
        PostgresChatMessageHistory.create_tables(connection, "chat_history")
