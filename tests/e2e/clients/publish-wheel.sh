# Publishes a wheel as PyPI does, with its index on one host and its files on another.
wheel=answer-1-py3-none-any.whl
mkdir -p answer-1.dist-info "$PAGES/simple/answer"
echo 'print("installed")' >answer.py
printf 'Metadata-Version: 2.1\nName: answer\nVersion: 1\n' >answer-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >answer-1.dist-info/WHEEL
: >answer-1.dist-info/RECORD
python3 -m zipfile -c "$PAGES/$wheel" answer.py answer-1.dist-info
rm -r answer.py answer-1.dist-info
echo "<!DOCTYPE html><a href='https://files.pythonhosted.org/$wheel'>$wheel</a>" \
    >"$PAGES/simple/answer/index.html"
