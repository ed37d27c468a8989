export npm_config_update_notifier=false # it would ask the registry
# Published packages often carry their authors' settings.
mkdir -p package/.github/workflows package/.vscode
touch package/.github/workflows/ci.yml package/.vscode/settings.json package/.env.example
echo '{"name": "answer", "version": "1.0.0"}' >package/package.json
echo 'console.log("tested")' >package/index.js
tar -czf answer.tgz package
echo '{"scripts": {"test": "node -r answer -e 0"}}' >package.json
npm install --offline --no-audit ./answer.tgz >&2
npm test --silent
ls node_modules/answer/.github/workflows
