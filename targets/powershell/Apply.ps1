<#
.SYNOPSIS
Makes this machine agree with the folder that holds this script: joins a fresh one, changes or upgrades a joined one.

.DESCRIPTION
A second run restarts nothing, and an interrupted one can be run again. If containerd or the kubelet does not come
back, the old files are put back.
Exit status: 0 agrees, 1 failed, 3 drain the node first, 4 refused, 3010 restart the machine and run it again.
On 3 and 4 nothing was changed.

.PARAMETER DryRun
Prints the steps, and changes nothing.

.PARAMETER Drained
The caller has drained the node.

.PARAMETER Overwrite
Goes on although someone changed a file by hand.

.PARAMETER Scripts
As for Join.ps1, on a fresh machine.
#>
#Requires -Version 5.1
#Requires -RunAsAdministrator
[CmdletBinding()]
param([switch] $DryRun, [switch] $Drained, [switch] $Overwrite, [string] $Scripts)

$ErrorActionPreference = 'Stop'
$installed = '{{.Folder}}'
$root = Split-Path -Parent $installed
$runtime = 'C:\Program Files\containerd'
$runtimeConfig = "$runtime\config.toml"
$kubeletConfig = 'C:\var\lib\kubelet\config.yaml'
$flagsFile = 'C:\var\lib\kubelet\kubeadm-flags.env'
$startScript = "$root\StartKubelet.ps1"
# A copy of each file as the last good run left it, which tells a hand edit from a change of the spec.
$record = "$root\nodecfg-state\applied"
# A copy of each file as it was before this change. It outlives an interrupted run.
$journal = "$root\nodecfg-state\journal"
$work = "$root\nodecfg-state\work"

function Read-Data([string] $Name) {
    Import-PowerShellDataFile -LiteralPath (Join-Path $PSScriptRoot "$Name.psd1")
}

function Stop-Unchanged([int] $Status, [string] $Reason) {
    Write-Host "$Reason Nothing was changed."
    exit $Status
}

# In a remote or redirected session, Windows PowerShell would stop at a program's first warning.
function Invoke-Program([string] $Program, [string[]] $Arguments) {
    $command = Get-Command -Name $Program
    $ErrorActionPreference = 'Continue'
    $global:LASTEXITCODE = 0
    & $command @Arguments
    if ($global:LASTEXITCODE -ne 0) { throw "$Program $Arguments failed with exit code $global:LASTEXITCODE." }
}

function Invoke-Step([string] $Step, [scriptblock] $Action) {
    Write-Host "==> $Step"
    if (-not $DryRun) { & $Action | Out-Host }
}

# --- Files

function Get-Hash([string] $Path) {
    if (Test-Path -LiteralPath $Path -PathType Leaf) { (Get-FileHash -LiteralPath $Path).Hash } else { '' }
}

# The paths of the files below a folder, relative to it.
function Get-Tree([string] $Folder) {
    if (-not (Test-Path -LiteralPath $Folder)) { return }
    $top = (Get-Item -Force -LiteralPath $Folder).FullName
    Get-ChildItem -Force -Recurse -File -LiteralPath $Folder |
        ForEach-Object { $_.FullName.Substring($top.Length + 1).Replace('/', '\') }
}

# The record and the journal name each copy after the whole path of its file.
function Get-Copy([string] $Folder, [string] $Path) { "$Folder\$([uri]::EscapeDataString($Path))" }
function Get-Originals([string] $Folder) { Get-Tree $Folder | ForEach-Object { [uri]::UnescapeDataString($_) } }

# Puts a file in place, or without a source removes it. Windows lets a running program be renamed, but not overwritten.
function Set-File([string] $Path, [string] $Source) {
    New-Item -Force -ItemType Directory (Split-Path -Parent $Path), $work | Out-Null
    $fresh = "$work\$([guid]::NewGuid())"
    if ($Source) { Copy-Item -LiteralPath $Source $fresh }
    if (Test-Path -LiteralPath $Path) { Move-Item -LiteralPath $Path "$fresh.old" }
    if ($Source) { Move-Item -LiteralPath $fresh $Path }
}

# Notes a file in the journal before it first changes. One that did not exist is noted under `absent`.
function Save-File([string] $Path) {
    $saved, $absent = (Get-Copy "$journal\saved" $Path), (Get-Copy "$journal\absent" $Path)
    if ((Test-Path -LiteralPath $saved) -or (Test-Path -LiteralPath $absent)) { return }
    if (Test-Path -LiteralPath $Path) { Set-File $saved $Path } else { New-Item -Force -ItemType File $absent | Out-Null }
}

function Install-File([string] $Path, [string] $Source) {
    $wanted = if ($Source) { Get-Hash $Source } else { '' }
    if ((Get-Hash $Path) -eq $wanted) { return }
    Invoke-Step "$(if ($Source) { 'write' } else { 'remove' }) $Path" { Save-File $Path; Set-File $Path $Source }
}

function Install-Text([string] $Path, [string] $Text) {
    if ((Test-Path -LiteralPath $Path) -and (Get-Content -Raw -LiteralPath $Path) -ceq $Text) { return }
    Invoke-Step "write $Path" {
        Save-File $Path
        $file = New-Item -Force -ItemType File "$work\text"
        [IO.File]::WriteAllText($file.FullName, $Text)
        Set-File $Path $file.FullName
    }
}

# The files that differ from what they were before this change.
function Get-Changed {
    @(Get-Originals "$journal\saved") + @(Get-Originals "$journal\absent") |
        Where-Object { (Get-Hash $_) -ne (Get-Hash (Get-Copy "$journal\saved" $_)) }
}

function Undo-Files {
    foreach ($path in @(Get-Changed)) {
        $saved = Get-Copy "$journal\saved" $path
        Set-File $path $(if (Test-Path -LiteralPath $saved) { $saved })
    }
}

# The journal goes in one rename, so that an interruption cannot leave half of it. A replaced program that still runs
# cannot be deleted yet; a later run does that.
function Close-Journal {
    New-Item -Force -ItemType Directory $work | Out-Null
    if (Test-Path -LiteralPath $journal) { Move-Item -LiteralPath $journal "$work\$([guid]::NewGuid())" }
    Remove-Item -Recurse -Force -ErrorAction SilentlyContinue -LiteralPath $work
}

# --- What the machine has

function Get-Release([string] $Program, [string[]] $Arguments = '--version') {
    if (-not (Test-Path -LiteralPath $Program)) { return '' }
    if ("$(Invoke-Program $Program $Arguments)" -match '\d+\.\d+\.\d+\S*') { $Matches[0] } else { '' }
}

function Get-Flags([string] $Path = $flagsFile) {
    $line = "$(Get-Content -LiteralPath $Path)" -replace '^KUBELET_KUBEADM_ARGS="?|"\s*$'
    $line -split ' +' | Where-Object { $_ }
}

function Get-FlagName([string] $Flag) { $Flag -replace '^--|=.*' }

function Get-FlagValue([string[]] $Flags, [string] $Name) {
    "$($Flags | Where-Object { (Get-FlagName $_) -eq $Name } | Select-Object -Last 1)" -replace '^[^=]*='
}

function Get-Fields([string] $Path) {
    Get-Content -LiteralPath $Path | ForEach-Object { if ($_ -match '^(\w+):') { $Matches[1] } }
}

# The state files that the kubelet would exit on, as they stem from other settings of its CPU or memory manager.
function Get-StaleState {
    foreach ($name in $machine.Managers.Keys) {
        $path, $manager = "$($machine.RootDir)\$name", $machine.Managers[$name]
        if (-not (Test-Path -LiteralPath $path)) { continue }
        $otherPolicy = (Get-Content -Raw -LiteralPath $path) -match '"policyName":"(\w+)"' -and
            $Matches[1] -ne $manager.Policy
        if ($otherPolicy -or ($applied -and $applied.Managers[$name].Reserved -ne $manager.Reserved)) { $path }
    }
}

# --- Refusals

function Assert-Hardware {
    $own = @(Get-NetIPAddress | ForEach-Object { [ipaddress] ($_.IPAddress -replace '%.*') })
    foreach ($address in $machine.Addresses) {
        if ($own -notcontains [ipaddress] $address) {
            Stop-Unchanged 4 "This is another machine's folder: this machine lacks the address $address."
        }
    }
    $system = Get-CimInstance -ClassName Win32_ComputerSystem
    if ($system.NumberOfLogicalProcessors -lt $machine.CPUs) {
        Stop-Unchanged 4 "The spec says $($machine.CPUs) CPUs, but this machine has $($system.NumberOfLogicalProcessors)."
    }
    # Firmware keeps a part of the memory to itself.
    if ($system.TotalPhysicalMemory -lt 0.9 * $machine.Memory) {
        Stop-Unchanged 4 "The spec says $($machine.Memory) bytes of memory, but this machine has $($system.TotalPhysicalMemory)."
    }
}

function Assert-SameNode {
    $rejoin = 'That needs a new join: drain the node, run "kubeadm reset", delete the Node and run this again.'
    $start = Get-Content -Raw -LiteralPath $startScript
    if ($node.HostnameOverride -and $start -match '--hostname-override=(\S+)' -and $Matches[1] -ne $node.HostnameOverride) {
        Stop-Unchanged 4 "This is the folder of $($node.HostnameOverride), but this machine is the node $($Matches[1])."
    }
    $flags = @(Get-Flags)
    if ((Get-FlagValue $flags 'root-dir') -ne (Get-FlagValue $machine.Flags 'root-dir')) {
        Stop-Unchanged 4 "The kubelet's root-dir changes. $rejoin"
    }
    foreach ($setting in 'CRISocket', 'ProviderID') {
        if ($applied -and $applied[$setting] -cne $machine[$setting]) { Stop-Unchanged 4 "$setting changes. $rejoin" }
    }
    if ($has.kubelet -and ($minorsAhead -lt 0 -or $minorsAhead -gt 1)) {
        Stop-Unchanged 4 "The kubelet is $($has.kubelet), and cannot go to $($wants.kubelet): take one minor at a time, upwards."
    }
}

function Show-Difference([string] $Path, [string] $Other) {
    Write-Host "$Path has (+) and lacks (-):"
    Compare-Object -CaseSensitive @(Get-Content -LiteralPath $Other) @(Get-Content -LiteralPath $Path) |
        ForEach-Object { Write-Host "$(if ($_.SideIndicator -eq '=>') { '+' } else { '-' }) $($_.InputObject)" }
}

function Assert-NoHandEdits {
    $unfinished = @(Get-Originals "$journal\saved") + @(Get-Originals "$journal\absent")
    $edited = $false
    foreach ($path in @($kubeletConfig, $flagsFile) + @($runtimeFiles.Keys)) {
        $known = Get-Copy $record $path
        if (-not (Test-Path -LiteralPath $known)) { $known = $runtimeFiles[$path] }
        if (-not $known -or -not (Test-Path -LiteralPath $path) -or $unfinished -contains $path) { continue }
        if ((Get-Hash $path) -ne (Get-Hash $known)) { Show-Difference $path $known; $edited = $true }
    }
    if (-not $applied) {
        $names = @($machine.Flags | ForEach-Object { Get-FlagName $_ }) + $machine.KubeadmFlags + $machine.RemovedFlags + 'node-labels'
        foreach ($flag in Get-Flags | Where-Object { $names -notcontains (Get-FlagName $_) }) {
            Write-Host "$flagsFile has $flag"
            $edited = $true
        }
    }
    if ($edited) { Stop-Unchanged 4 $dropped }
}

# On a machine that this script has not run on, only kubeadm's result shows which fields the spec lacks.
function Assert-NoLostFields {
    $kept = @(Get-Fields $kubeletConfig) + 'containerRuntimeEndpoint'
    $lost = @(Get-Fields (Get-Copy "$journal\saved" $kubeletConfig) | Where-Object { $kept -notcontains $_ })
    if (-not $lost) { return }
    Undo-Files
    Close-Journal
    Write-Host "$kubeletConfig has $($lost -join ', ')"
    Stop-Unchanged 4 $dropped
}

# --- Programs

function Get-Download([string] $Url, [string] $ChecksumSuffix) {
    $file = (New-Item -Force -ItemType File "$work\$($Url -replace '.*/')").FullName
    Invoke-Program curl.exe '--silent', '--show-error', '--fail', '--location', '--output', $file, $Url
    $published = "$(Invoke-Program curl.exe '--silent', '--show-error', '--fail', '--location', "$Url$ChecksumSuffix")"
    if ((Get-Hash $file) -ne ($published.Trim() -split '\s')[0]) { throw "$Url does not have its published checksum." }
    $file
}

function Install-Archive([string] $Url, [string] $ChecksumSuffix) {
    $archive = Get-Download $Url $ChecksumSuffix
    $folder = (New-Item -Force -ItemType Directory "$archive.files").FullName
    Invoke-Program tar.exe '-xf', $archive, '-C', $folder
    Get-ChildItem -Recurse -File -LiteralPath $folder | ForEach-Object { Install-File "$runtime\$($_.Name)" $_.FullName }
}

function Get-Releases {
    @{
        kubeadm    = Get-Release "$root\kubeadm.exe" 'version', '--output', 'short'
        kubelet    = Get-Release "$root\kubelet.exe"
        containerd = Get-Release "$runtime\containerd.exe"
        crictl     = Get-Release "$runtime\crictl.exe"
    }
}

function Install-Programs([hashtable] $Present) {
    foreach ($name in 'kubeadm', 'kubelet', 'crictl', 'containerd') {
        $release = $wants[$name]
        if ($Present[$name] -eq $release) { continue }
        Invoke-Step "install $name $release" {
            if ($name -eq 'containerd') {
                Install-Archive ("https://github.com/containerd/containerd/releases/download/v$release/" +
                    "containerd-$release-windows-amd64.tar.gz") '.sha256sum'
            } elseif ($name -eq 'crictl') {
                Install-Archive ("https://github.com/kubernetes-sigs/cri-tools/releases/download/v$release/" +
                    "crictl-v$release-windows-amd64.tar.gz") '.sha256'
            } else {
                Install-File "$root\$name.exe" (Get-Download "https://dl.k8s.io/v$release/bin/windows/amd64/$name.exe" '.sha256')
            }
        }
    }
    # PrepareNode.ps1 wrote this for the release of its day.
    $start = Get-Content -Raw -LiteralPath $startScript
    foreach ($flag in $machine.RemovedFlags) { $start = $start -replace "--$flag=\S+ +" }
    Install-Text $startScript $start
}

# --- Settings

function Install-Folder {
    $files = @(Get-Tree $PSScriptRoot)
    foreach ($name in $files) { Install-File "$installed\$name" "$PSScriptRoot\$name" }
    foreach ($name in @(Get-Tree $installed) | Where-Object { $files -notcontains $_ }) { Install-File "$installed\$name" '' }
}

# config.toml stays when the spec stops giving one, since containerd's defaults lack the folders of the network plugin.
function Install-RuntimeFiles {
    foreach ($path in $runtimeFiles.Keys) { Install-File $path $runtimeFiles[$path] }
    Get-Originals $record | Where-Object { $_ -like "$runtime\certs.d\*" -and -not $runtimeFiles.ContainsKey($_) } |
        ForEach-Object { Install-File $_ '' }
}

function Update-Kubelet {
    $upgrade = $has.kubelet -ne $wants.kubelet -or @(Get-Changed) -contains "$root\kubelet.exe"
    $phase = @(if (-not $upgrade) { 'phase', 'kubelet-config' })
    Invoke-Step "have kubeadm write $kubeletConfig" {
        $kubeletConfig, $flagsFile, 'C:\var\lib\kubelet\instance-config.yaml' | ForEach-Object { Save-File $_ }
        Invoke-Program "$root\kubeadm.exe" (@('upgrade', 'node') + $phase + '--patches', "$installed\patches")
    }
    if (-not ($DryRun -or $applied -or $Overwrite)) { Assert-NoLostFields }

    # kubeadm writes the flags only at the join. Its own stay, and the spec's replace the rest.
    $names = @($machine.Flags | ForEach-Object { Get-FlagName $_ })
    $flags = @(Get-Flags | Where-Object {
            $machine.KubeadmFlags -contains (Get-FlagName $_) -and $names -notcontains (Get-FlagName $_)
        }) + $machine.Flags
    if ("$(Get-Flags | Sort-Object)" -cne "$($flags | Sort-Object)") {
        Install-Text $flagsFile "KUBELET_KUBEADM_ARGS=`"$flags`"`n"
    }
}

# Labels count only when a node registers, so they are no reason for a restart.
function Get-RunningFlags([string] $Path) {
    "$(Get-Flags $Path | Where-Object { (Get-FlagName $_) -ne 'node-labels' } | Sort-Object)"
}

# --- Services

function Wait-Until([string] $Service, [scriptblock] $Healthy) {
    foreach ($attempt in 1..12) {
        try { if (& $Healthy) { return } } catch { Write-Verbose "$_" }
        Start-Sleep -Seconds 5
    }
    throw "$Service did not come back."
}

function Restart-Runtime {
    Invoke-Step 'restart containerd' {
        # This also stops the kubelet, whose service depends on containerd's.
        Stop-Service -Force -Name containerd
        Start-Service -Name containerd
        Wait-Until containerd { Invoke-Program "$runtime\crictl.exe" '--runtime-endpoint', $machine.CRISocket, 'info' }
    }
}

# The service runs on while its kubelet exits and is started again, so only a process that lasts shows health.
function Start-Kubelet {
    Invoke-Step 'start the kubelet' {
        Start-Service -Name kubelet
        Wait-Until 'The kubelet' {
            $first = (Get-Process -Name kubelet).Id
            Start-Sleep -Seconds 15
            $first -and $first -eq (Get-Process -Name kubelet).Id
        }
    }
}

function Test-RuntimeChanged {
    [bool] (Get-Changed | Where-Object { $_ -eq $runtimeConfig -or $_ -eq "$runtime\containerd.exe" })
}

function Test-KubeletChanged {
    (Get-Changed | Where-Object { $_ -in $kubeletConfig, $startScript, "$root\kubelet.exe" }) -or
        (Get-RunningFlags $flagsFile) -cne (Get-RunningFlags (Get-Copy "$journal\saved" $flagsFile))
}

function Restart-Changed {
    $restartRuntime = Test-RuntimeChanged
    if ($restartRuntime -or $staleState -or (Test-KubeletChanged)) {
        $script:disturbed = $true
        Invoke-Step 'stop the kubelet' { Stop-Service -Name kubelet }
        foreach ($path in $staleState) { Install-File $path '' }
        if ($restartRuntime) { Restart-Runtime }
        Start-Kubelet
    } elseif ((Get-Service -Name kubelet).Status -ne 'Running') {
        Start-Kubelet
    }
}

function Undo-Change {
    Write-Host '==> put the old files back'
    $restartRuntime = Test-RuntimeChanged
    if ($disturbed) { Stop-Service -Name kubelet }
    Undo-Files
    if ($disturbed -and $restartRuntime) { Restart-Runtime }
    if ($disturbed) { Start-Kubelet }
    Close-Journal
}

function Complete-Change {
    if ($DryRun) { return }
    $kept = @($kubeletConfig, $flagsFile, "$installed\Apply.psd1") + @($runtimeFiles.Keys)
    foreach ($path in $kept) { Set-File (Get-Copy $record $path) $path }
    Get-Originals $record | Where-Object { $kept -notcontains $_ } | ForEach-Object { Set-File (Get-Copy $record $_) '' }
    Close-Journal
}

# --- The two ways

function Invoke-Join([hashtable] $Options) {
    & "$installed\Join.ps1" -Scripts $Scripts @Options | Out-Host
    if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }
}

function Join-Machine {
    Install-Folder
    Invoke-Step 'install containerd and the kubelet' {
        Invoke-Join @{ PrepareOnly = $true }
        Install-Programs (Get-Releases)
    }
    Install-RuntimeFiles
    if (Test-RuntimeChanged) { Restart-Runtime }
    Invoke-Step 'join the cluster' { Invoke-Join @{} }
    Complete-Change
}

function Update-Machine {
    Assert-SameNode
    if (-not $Overwrite) { Assert-NoHandEdits }
    $reasons = @(
        if ($minorsAhead -ne 0) { 'the kubelet goes to another minor release' }
        if ($has.containerd -ne $wants.containerd) { 'containerd goes to another release' }
        if ($staleState) { 'the CPU or memory manager must start afresh' }
    )
    if ($reasons -and -not $Drained) {
        Stop-Unchanged 3 "Drain the node, then run this with -Drained: $($reasons -join '; ')."
    }
    # An interrupted run may have stopped or restarted a service.
    $script:disturbed = Test-Path -LiteralPath $journal
    try {
        Install-Folder
        Install-Programs $has
        Install-RuntimeFiles
        Update-Kubelet
        if ($DryRun) { Write-Host '==> restart containerd and the kubelet, if their files change' } else { Restart-Changed }
    } catch {
        Write-Host "$_"
        if ($DryRun) { exit 1 }
        Get-Content -Tail 15 -LiteralPath 'C:\var\log\kubelet\kubelet.err.log' -ErrorAction SilentlyContinue | Out-Host
        Undo-Change
        exit 1
    }
    Complete-Change
}

$machine, $node, $install = (Read-Data 'Apply'), (Read-Data 'PrepareNode'), (Read-Data 'Install-Containerd')
$dropped = 'That is not in the spec, and would be lost. Add it there, or run this with -Overwrite.'
$wants = @{
    kubeadm    = $node.KubernetesVersion.TrimStart('v')
    kubelet    = $node.KubernetesVersion.TrimStart('v')
    containerd = $install.ContainerDVersion
    crictl     = $install.crictlVersion
}
$runtimeFiles = @{}
foreach ($name in Get-Tree "$PSScriptRoot\containerd") { $runtimeFiles["$runtime\$name"] = "$PSScriptRoot\containerd\$name" }
if ($Scripts) { $Scripts = Convert-Path -LiteralPath $Scripts }

Assert-Hardware
# kubeadm resolves the paths that have no drive letter against the current drive.
Push-Location -LiteralPath $root
try {
    if (-not (Test-Path -LiteralPath 'C:\etc\kubernetes\kubelet.conf') -or
        (Test-Path -LiteralPath "$root\nodecfg-kubeadm-join.unfinished")) {
        Join-Machine
    } else {
        $applied = Get-Copy $record "$installed\Apply.psd1"
        $applied = if (Test-Path -LiteralPath $applied) { Import-PowerShellDataFile -LiteralPath $applied }
        $has, $staleState = (Get-Releases), @(Get-StaleState)
        $minorsAhead = $wants.kubelet.Split('.')[1] - "$($has.kubelet)..".Split('.')[1]
        Update-Machine
    }
} finally {
    Pop-Location
}
exit 0
