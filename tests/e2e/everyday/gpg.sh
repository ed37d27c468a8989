export GNUPGHOME=$PWD/gnupg
mkdir -m 700 gnupg
gpg -q --batch --passphrase '' --quick-generate-key tester@example.org ed25519
echo signed | gpg -q --batch --sign >message
gpg -q --batch --decrypt message
gpgconf --kill gpg-agent
