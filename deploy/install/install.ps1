# Installs the client of deflake @VERSION@ into DEFLAKE_INSTALL_DIR, or ~/.local/bin. It needs no administrator.
& {
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue' # Its bar slows Windows PowerShell's downloads down.
  $server = '@SERVER@'
  $clients = '@CLIENTS@'

  $system = 'windows-x86_64'
  $ending = '.exe'
  if ($env:OS -ne 'Windows_NT') {
    $system = "$(uname -s)-$(uname -m)".ToLower().Replace('darwin', 'macos').Replace('aarch64', 'arm64')
    $ending = ''
  }
  $entry = $clients -split "`n" | Where-Object { $_.StartsWith("$system ") }
  if (-not $entry) {
    throw "$server has no client for $system. Its operator can add them: ``make release`` builds them, and --clients-dir names their folder"
  }
  $null, $name, $sum = $entry.Trim() -split ' '

  $folder = if ($env:DEFLAKE_INSTALL_DIR) { $env:DEFLAKE_INSTALL_DIR } else { Join-Path $HOME '.local/bin' }
  $folder = (New-Item -ItemType Directory -Force -Path $folder).FullName
  $file = Join-Path $folder "deflake$ending"
  if ((Test-Path -LiteralPath $file) -and (Get-FileHash -LiteralPath $file).Hash -eq $sum) {
    Write-Output "deflake @VERSION@ is already in $file"
  } else {
    $part = Join-Path $folder "deflake-$PID.part"
    try {
      Invoke-WebRequest -UseBasicParsing -Uri "$server/clients/$name" -OutFile $part
      if ((Get-FileHash -LiteralPath $part).Hash -ne $sum) { throw "The download has another checksum than $sum, so nothing is installed" }
      if (-not $ending) { chmod 755 $part }
      Move-Item -Force -LiteralPath $part -Destination $file
    } finally {
      Remove-Item -LiteralPath $part -ErrorAction Ignore
    }
    Write-Output "deflake @VERSION@ is now in $file"
  }
  if ($folder -notin $env:PATH.Split([IO.Path]::PathSeparator)) {
    $env:PATH = $folder + [IO.Path]::PathSeparator + $env:PATH
    Write-Output 'That folder is now on the PATH of this session'
  }
}
