-- Edits a game in Neovim, in an empty folder, and checks what its own client makes of `cardlaw lsp`.

local function write(name, text)
  vim.fn.writefile(vim.split(text, "\n"), name)
end

write("game.law", [[
define game "Café" for 2 players.
import std.hands.
import "cards.law".
// How much it weighs.
define property Card.Weight (Number) = 1.
define state Draw.
define transition Start to Draw.
define transition Draw to End.
define operation Smash(Originator (Player), Card (Item)) written "smash {Card}".
after Transition(_, Draw) then
  tell P1 "🂡 é" .  smash P1.Hand.Top.
  P1.Score += "Ox".Weight.]])
write("cards.law", "Card:\n    Name: Ox\n    Weight: 3")

local client = vim.lsp.start_client({ cmd = { os.getenv("CARDLAW"), "lsp" }, root_dir = vim.fn.getcwd() })

local function edit(name)
  vim.cmd("hide edit " .. name)
  vim.lsp.buf_attach_client(0, client)
  assert(vim.wait(20000, function() return vim.lsp.get_client_by_id(client).initialized end))
  return vim.api.nvim_get_current_buf()
end

local function line(number)
  return vim.fn.getline(number)
end

local function put_cursor(number, word)
  vim.api.nvim_win_set_cursor(0, { number, assert(line(number):find(word, 1, true)) - 1 })
end

local function ask(method, params)
  params = params or vim.lsp.util.make_position_params(0, "utf-16")
  return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 20000)[client].result
end

local function errors(buffer, count)
  local found
  local is_so = vim.wait(20000, function()
    found = vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })
    return #found == count
  end)
  assert(is_so, vim.inspect(found))
  return found
end

local function definition(number, word)
  put_cursor(number, word)
  local place = ask("definition")[1]
  local file = vim.uri_to_fname(place.uri)
  return vim.fn.fnamemodify(file, ":t"), vim.fn.readfile(file)[place.range.start.line + 1]
end

local function completions(text)
  vim.fn.append("$", text .. " ")
  vim.api.nvim_win_set_cursor(0, { vim.fn.line("$"), #text })
  local labels = {}
  for _, item in ipairs(ask("completion")) do
    labels[item.label] = true
  end
  vim.cmd("$delete")
  return labels
end

local game = edit("game.law")

-- A mistake after non-ASCII text is marked in the right place, and its quick fix mends it.
local sound = line(11)
vim.fn.setline(11, (sound:gsub("Hand", "Hnad")))
local mistake = errors(game, 1)[1]
assert(line(11):sub(mistake.col + 1, mistake.end_col):find("^%.?Hnad$"), vim.inspect(mistake))
put_cursor(11, "Hnad")
local range = vim.lsp.util.make_range_params(0, "utf-16")
range.context = { diagnostics = {} }
vim.lsp.util.apply_workspace_edit(ask("codeAction", range)[1].edit, "utf-16")
assert(line(11) == sound, line(11))
errors(game, 0)

-- An unsaved change in one file shows in the file that imports it, and the other way round.
local cards = edit("cards.law")
vim.fn.setline(2, "    Name: Bull")
assert(errors(game, 1)[1].message:find("no card called `Ox`"))
errors(cards, 0)
vim.fn.setline(2, "    Name: Ox")
errors(game, 0)
assert(select(2, definition(3, "Weight")):find("define property Card.Weight"))
edit("game.law")

local file, text = definition(11, "Hand")
assert(file:find("^std%.") and text:find("define zone Hand"), text)
assert(select(2, definition(10, "Draw")) == "define state Draw.")
assert(select(2, definition(11, "smash")):find("define operation Smash"))
assert(definition(12, "Ox") == "cards.law" and definition(3, "cards") == "cards.law")

put_cursor(12, "Weight")
assert(ask("hover").contents.value:find("How much it weighs"))

local members = completions("  P1.Hand.Top.")
assert(members.Weight and members.Location and not members.Hand)
assert(completions("  P1.").Hand and completions("  sm")["smash Card"] and completions("  transition to D").Draw)
assert(completions('  smash "O').Ox and completions("import std.").tricks)

local names = vim.tbl_map(function(symbol) return symbol.name end, ask("documentSymbol"))
assert(vim.deep_equal(names, { "Café", "Card.Weight", "Draw", "Smash", "after Transition(_, Draw)" }), vim.inspect(names))

vim.lsp.util.apply_text_edits(ask("formatting", vim.lsp.util.make_formatting_params()), game, "utf-16")
assert(line(11) == '    tell P1 "🂡 é". smash P1.Hand.Top.', line(11))

io.stderr:write("all checks passed\n")
vim.cmd("qall!")
