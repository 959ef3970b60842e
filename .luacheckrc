std = "luajit"
files["tools/examples/lua"] = { globals = { "love" } }
files["tests/bindings/lua/played.lua"] = { globals = { "love" } }
