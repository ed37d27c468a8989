; Prints the rules that a profile comes to, one to a line, in TinyScheme, which Seatbelt also uses.
; Calls of set-parameter follow this file, and then the profile.

(define (param name)
  (let ((found (assq (string->symbol name) parameters)))
    (and found (cdr found))))

(define parameters '())

(define (set-parameter name value)
  (set! parameters (cons (cons (string->symbol name) value) parameters)))

(define (version number) number)

; Of a rule's parts, only the text in (subpath ...), (literal ...) or (regex ...) is an expression.
(define (part-of-rule part)
  (cond
    ((not (pair? part)) `',part)
    ((memq (car part) '(subpath literal regex)) `(list ',(car part) ,(cadr part)))
    (else `(list ,@(map part-of-rule part)))))

(define (print-rule form)
  `(begin (write (list ',(car form) ,@(map part-of-rule (cdr form)))) (newline)))

(macro (allow form) (print-rule form))
(macro (deny form) (print-rule form))
