plaza.define { attributes = { mood = { type = "text", owner = "client" } } }
