# Debian's python3-venv has pip as a wheel, which runs as it is.
pip=$(echo /usr/share/python-wheels/pip-*.whl)/pip
mkdir answer-1.dist-info
echo 'print("installed")' >answer.py
printf 'Metadata-Version: 2.1\nName: answer\nVersion: 1\n' >answer-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >answer-1.dist-info/WHEEL
: >answer-1.dist-info/RECORD
python3 -m zipfile -c answer-1-py3-none-any.whl answer.py answer-1.dist-info
python3 "$pip" install -q --no-index --root-user-action=ignore --target site answer-1*.whl 2>&1
python3 site/answer.py
