# Mock with upstream's parameters. Like upstream's script, it exits 0 when it needs a restart first.
[CmdletBinding()]
param([string] $ContainerDVersion, [string] $crictlVersion, [switch] $skipHypervisorSupportCheck, [string] $CNIBinPath, [string] $CNIConfigPath)
$ErrorActionPreference = 'Stop'
Add-Content C:\calls "Install-Containerd $ContainerDVersion $crictlVersion $skipHypervisorSupportCheck [$CNIBinPath] [$CNIConfigPath]"
if ($env:FAULT -eq 'restart') { exit 0 }
Set-Content C:\containerd.service ''
if ($env:FAULT -eq 'containerd-exits') { exit 1 }
if (Test-Path Function:Complete-Mock) {
    Complete-Mock Install-Containerd @{ containerd = $ContainerDVersion; crictl = $crictlVersion }
}
