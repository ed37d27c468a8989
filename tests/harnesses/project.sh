# Makes, in the home directory, the project in which the sessions work and are replayed.
set -e
cd
mkdir -p project/sub project/docs outside
printf '[user]\nname = Tester\nemail = tester@example.test\n' >.gitconfig
echo 'needle SECRET' | tee project/.env project/sub/.env >outside/notes
cd project
echo 'needle first' >a.txt
echo 'needle second' | tee sub/b.txt >docs/c.txt
echo .env >.gitignore
ln -s ../outside link
git init -q
git add -A
git commit -qm Start
