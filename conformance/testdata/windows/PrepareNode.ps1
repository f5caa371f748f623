# Mock with upstream's parameters. Like upstream's script, it stops if its link is already there.
param([Parameter(Mandatory = $true)] [string] $KubernetesVersion, [string] $HostnameOverride = "$(hostname)")
$ErrorActionPreference = 'Stop'
Add-Content C:\calls "PrepareNode $KubernetesVersion $HostnameOverride"
New-Item -Force -ItemType Directory C:\etc\kubernetes\pki, C:\var\lib\kubelet\etc\kubernetes | Out-Null
New-Item -ItemType SymbolicLink C:\var\lib\kubelet\etc\kubernetes\pki -Value (Convert-Path C:\etc\kubernetes\pki) | Out-Null
Set-Content C:\k\version $KubernetesVersion
Set-Content C:\k\StartKubelet.ps1 "kubelet.exe --hostname-override=$HostnameOverride --pod-infra-container-image=`"pause`"  --enable-debugging-handlers"
Set-Content C:\kubelet.service ''
if ($env:FAULT -eq 'prepare-throws') { Write-Error 'the firewall rule failed' }
if (Test-Path Function:Complete-Mock) { Complete-Mock PrepareNode @{ kubeadm = $KubernetesVersion; kubelet = $KubernetesVersion } }
