@echo off
rem Runs the deckhand command on the app's own binary, so that nobody needs Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\deckhand.exe" "%~dp0..\app.asar\out\main\deckhand.cjs" %*
exit /b %errorlevel%
