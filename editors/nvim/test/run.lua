-- Drives a real Neovim through an example, with abilsp from PATH:
--
--   nvim --clean --headless -l editors/nvim/test/run.lua

local plugin = vim.fs.normalize(vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h"))

local function await(what, condition)
  assert(vim.wait(20000, condition, 10), "timed out waiting for " .. what)
  io.write("ok: ", what, "\n")
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

-- The copy's name has a space and an accent, which must survive the trip through URIs.
local project = vim.fs.joinpath(vim.fn.tempname(), "projet été")
vim.fn.mkdir(project, "p")
local example, caller = vim.fs.joinpath(plugin, "../../examples/cupy-launch"), nil
for name in vim.fs.dir(example) do
  assert(vim.uv.fs_copyfile(vim.fs.joinpath(example, name), vim.fs.joinpath(project, name)))
  caller = name:match("%.py$") and name or caller
end

-- The two lines that a user writes.
vim.opt.runtimepath:append(plugin)
vim.lsp.enable("abilsp")

vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(project, caller)))
local python = vim.api.nvim_get_current_buf()
await("the finding", function()
  return #vim.diagnostic.get(python) == 1
end)
local finding = vim.diagnostic.get(python)[1]
assert(finding.source == "abilsp" and finding.severity == vim.diagnostic.severity.ERROR, vim.inspect(finding))

vim.lsp.inlay_hint.enable(true)
await("inlay hints", function()
  vim.cmd.redraw()
  return #vim.lsp.inlay_hint.get({ bufnr = python }) > 0
end)

vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.hover()
await("the hover", function()
  local window = vim.b[python].lsp_floating_preview
  local hover = window and text_of(vim.api.nvim_win_get_buf(window)) or ""
  return hover:find("CuPy sends", 1, true) and hover:find(".param .f32", 1, true)
end)

vim.cmd("normal! gg")
assert(vim.fn.search([[get_function("\zs]]) > 0)
local kernel = vim.fn.expand("<cword>")
vim.lsp.buf.definition()
await("the jump into CUDA", function()
  return vim.bo.filetype == "cuda" and vim.fn.expand("<cword>") == kernel
end)

vim.api.nvim_set_current_buf(python)
vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred
  end,
})
await("the fix, and the finding gone", function()
  return vim.fn.getline(finding.lnum + 1):find(".float32(", 1, true) and #vim.diagnostic.get(python) == 0
end)
