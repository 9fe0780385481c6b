from functions.conversations import answers, articles, feedback, history, me
from shared.http import Function

app = Function("conversations", answers, articles, feedback, history, me)
conversations = app.target
