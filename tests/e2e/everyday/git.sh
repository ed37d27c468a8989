start=$(git branch --show-current)
echo one >notes
git add notes
git commit -qm One
git switch -qc topic
echo two >other
git add other
git commit -qm Two
git switch -q "$start"
sed -i s/one/three/ notes
git stash -q
git stash pop -q
git commit -qam Three
git rebase -q "$start" topic
git gc -q
git log -3 --format=%s
