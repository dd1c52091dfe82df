-- cardlaw in Neovim 0.11 or later. Add these lines to init.lua.
vim.filetype.add({ extension = { law = "cardlaw" } })
-- With no root folder, one server holds every open file.
vim.lsp.config("cardlaw", { cmd = { "cardlaw", "lsp" }, filetypes = { "cardlaw" } })
vim.lsp.enable("cardlaw")
vim.api.nvim_create_autocmd("FileType", {
  pattern = "cardlaw",
  command = [[setlocal expandtab shiftwidth=4 softtabstop=4 commentstring=//\ %s]],
})
