# Runs commands with a folder as drive C:, and with mocks for what Windows and the internet would give Apply.ps1.
# A service is a file that holds its status. FAULT names what goes wrong, and C:\calls records what was done.
param([string] $Drive, [string] $Commands)
New-PSDrive -Name C -PSProvider FileSystem -Root $Drive -Scope Global | Out-Null
$env:DRIVE = $Drive
$mockRuntime = 'C:\Program Files\containerd'

function Get-Service([string] $Name) {
    if (Test-Path "C:\$Name.service") { @{ Status = Get-Content "C:\$Name.service" } }
}
function Set-Status([string] $Name, [string] $Status, [string] $Call) {
    if ((Get-Content "C:\$Name.service" -ErrorAction Stop) -eq $Status) { return }
    Set-Content "C:\$Name.service" $Status
    Add-Content C:\calls "$Call $Name"
}
function Start-Service([string] $Name) {
    if ($env:FAULT -eq "killed-before-$Name") { [Environment]::Exit(0) }
    Set-Status $Name Running start
}
function Stop-Service([string] $Name, [switch] $Force) { Set-Status $Name Stopped stop }
function Start-Sleep {}
function Get-NetIPAddress { @{ IPAddress = 'fe80::1%4' }, @{ IPAddress = '192.0.2.41' } }
function Get-CimInstance { @{ NumberOfLogicalProcessors = 4; TotalPhysicalMemory = 8GB - 1MB } }

# The kubelet keeps exiting on maxPods: 13, on a flag that its release lacks, and on a state file of another policy.
function Get-Process {
    $config, $flags = (Get-Content -Raw C:\var\lib\kubelet\config.yaml), (Get-Content -Raw C:\var\lib\kubelet\kubeadm-flags.env)
    $policy = if ($config -match 'cpuManagerPolicy: (\w+)') { $Matches[1] } else { 'none' }
    $state = 'C:\var\lib\kubelet\cpu_manager_state'
    if (-not (Test-Path $state)) { Set-Content $state "{`"policyName`":`"$policy`"}" }
    $lostFlag = (& C:\k\kubelet.exe) -match '1\.35' -and "$flags $(Get-Content C:\k\StartKubelet.ps1)" -match 'pod-infra'
    @{ Id = if ($lostFlag -or $config -match 'maxPods: 13\b' -or (Get-Content $state) -notmatch $policy) { Get-Random } else { 7 } }
}

# A mock program prints its release, or for kubeadm and crictl does a little more.
function New-Program([string] $Path, [string] $Release) {
    $body = switch -Wildcard ($Path) {
        *kubeadm.exe { Get-Content -Raw "$PSScriptRoot/kubeadm.sh" }
        *crictl.exe { '[ "${3:-}" != info ] || ! grep -qs unreachable "$DRIVE/Program Files/containerd/config.toml" || exit 1' }
    }
    $file = New-Item -Force $Path -Value "#!/bin/sh`nrelease=v$Release`n$body`necho `"release `$release`"`n"
    chmod +x $file.FullName
}

function curl.exe {
    $url = $args[-1]
    $global:LASTEXITCODE = 0
    if ($url -match '\.sha256(sum)?$') {
        return "$(if ($env:FAULT -eq 'checksum') { 'bad' } else { (Get-FileHash $global:downloaded).Hash.ToLower() })  name"
    }
    Add-Content C:\calls "get $url"
    $global:downloaded, $release = $args[-2], [regex]::Match($url, '/v([\d.]+)/').Groups[1].Value
    if ($url -like '*.exe') { return New-Program $global:downloaded $release }
    $program = if ($url -match 'crictl') { 'crictl.exe' } else { 'bin/containerd.exe' }
    New-Program "$Drive/archive/$program" $release
    tar -czf $global:downloaded -C "$Drive/archive" $program
}
function tar.exe { tar @args }
function kubeadm { & C:\k\kubeadm.exe @args }

# What upstream's two scripts leave behind, beyond what their mocks do for Join.ps1.
function Complete-Mock([string] $Script, [hashtable] $Releases) {
    foreach ($name in $Releases.Keys) {
        New-Program "$(if ($Script -eq 'PrepareNode') { 'C:\k' } else { $mockRuntime })\$name.exe" $Releases[$name].TrimStart('v')
    }
    if ($Script -ne 'PrepareNode') { Set-Content "$mockRuntime\config.toml" 'version = 2' }
}

try { & ([scriptblock]::Create($Commands)) } catch { Write-Host $_ $_.ScriptStackTrace; $LASTEXITCODE = 1 }
# Linux keeps only the low byte of an exit code.
Write-Host "exit $LASTEXITCODE"
