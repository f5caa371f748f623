-- Starts a second Neovim with the user's init.lua, presses keys in it, and looks at what it shows.
-- neovim_test.go runs this with `nvim -l`, in a folder with examples/mixed and a kind.yaml.

local editor = vim.fn.jobstart({ vim.v.progpath, '--embed', '--headless', '-n' }, { rpc = true })

local function press(keys)
  vim.rpcrequest(editor, 'nvim_input', keys)
end

-- Waits until the value of a Lua expression in the editor, as text, holds what is wanted.
local function expect(expression, wanted)
  local got
  local came = vim.wait(60000, function()
    got = vim.rpcrequest(editor, 'nvim_exec_lua', 'return tostring(' .. expression .. ')', {})
    return got:find(wanted, 1, true) ~= nil
  end, 50)
  assert(came, ('want %q in %s, got %q'):format(wanted, expression, got))
end

local line = 'vim.api.nvim_get_current_line()'
local place = 'vim.fn.expand("%:t") .. ":" .. vim.fn.line(".") .. ":" .. vim.fn.col(".") .. ";"'
local findings = '"[" .. vim.iter(vim.diagnostic.get(0)):map(function(d) return d.code end):join(" ") .. "]"'
local popup = 'vim.fn.join(vim.fn.getbufline(vim.fn.winbufnr(vim.b.lsp_floating_preview or -1), 1, "$"))'

-- Hover, and the two kinds of definition.
press(':edit nodecfg.yaml<CR>')
expect(findings, 'linux-only-setting-left-out')
press('/maxPods: 60<CR>K')
expect(popup, '`50` on `control-plane`, from `nodecfg.yaml:18`')
expect(popup, '`60` on node `numa1`')
press('<C-]>')
expect(place, 'nodecfg.yaml:12:3;')
press('/audit.yaml<CR><C-]>')
expect(place, 'audit.yaml:1:1;')
press('<C-t>')
expect(place, 'nodecfg.yaml:17:')

-- Completion of a key and then of its value, on a line that does not parse until both are there.
press(':12<CR>ohairp<C-x><C-o>')
expect(line, '  hairpinMode: ')
press('<C-y>hairpin-v<C-x><C-o>')
expect(line, '  hairpinMode: hairpin-veth')
press('<C-y><Esc>:write<CR>')
expect('vim.bo.modified', 'false')

-- Fix all and completion in a hand-written file, with CRLF line ends and after a character of two UTF-16 units.
press(':edit kind.yaml<CR>')
expect(findings, '[unknown-field unknown-field]')
press(':NodecfgFixAll<CR>')
expect(findings, '[]')
press('/control-plane<CR>ct}contr<C-x><C-o>')
expect(line, 'role: control-plane}')
press('<C-y><Esc>:write<CR>')
expect('vim.bo.modified', 'false')
local saved = assert(io.open('kind.yaml', 'rb')):read('*a')
assert(vim.endswith(saved, '/😀}], role: control-plane}\r\nnetworking: {}\r\n'), saved)

press(':quitall<CR>')
assert(vim.fn.jobwait({ editor }, 60000)[1] == 0, 'Neovim did not end well')
