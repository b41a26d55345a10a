"""What WordNet, which dates from 2006, does not know: everyday synonyms, newer jobs, and kinds of product."""

_ALIKE = """
mother mum mom mummy mommy ma mama,father dad daddy papa,grandmother grandma gran granny nana,grandfather grandpa
grandad,apartment flat,bicycle bike,manager boss supervisor,doctor doc gp physician,salary wage,phone telephone
cellphone smartphone,photo photograph picture,holiday vacation,favorite favourite fave,color colour,allergy allergic,
delivery deliver,database db,repository repo,application app,configuration config,meeting meetup,exam examination,
postgres postgresql,kubernetes k8s,javascript js,refrigerator fridge,class lesson,colleague coworker,neighbor neighbour,
people person,surname lastname,weight weigh,price cost,license licence,film movie,child kid,television tv,owner own
ownership,payment pay,subscription subscribe,math maths mathematics,roommate flatmate housemate,location locate
"""
SYNONYMS = {word: group.split()[0] for group in _ALIKE.split(",") for word in group.split()}

# Products of one kind stand in for each other, so a switch to one of them is a switch away from another.
PRODUCTS = {
    "database": "mysql postgres postgresql sqlite mariadb mongodb mongo oracle dynamodb cassandra cockroachdb "
    "firestore couchdb supabase mssql",
    "cache": "redis memcached valkey",
    "queue": "kafka rabbitmq sqs nats pulsar activemq",
    "warehouse": "snowflake bigquery redshift databricks clickhouse duckdb",
    "search": "elasticsearch opensearch solr algolia meilisearch typesense",
    "vectors": "chroma pinecone weaviate qdrant milvus faiss pgvector",
    "code": "python java javascript typescript go golang rust ruby php kotlin swift scala elixir c c++ c# perl haskell",
    "frontend": "react angular vue svelte solid ember jquery htmx next.js nextjs nuxt",
    "backend": "django flask fastapi rails laravel express spring nestjs phoenix",
    "editor": "vim neovim emacs helix vscode vs sublime atom intellij pycharm zed cursor eclipse",
    "system": "windows macos linux ubuntu debian fedora arch nixos centos alpine android ios",
    "cloud": "aws azure gcp heroku vercel netlify fly fly.io render digitalocean hetzner linode cloudflare railway",
    "pipeline": "jenkins circleci travis actions buildkite teamcity argocd",
    "forge": "github gitlab bitbucket gitea",
    "packages": "npm yarn pnpm bun pip poetry uv conda pipenv maven gradle",
    "bundler": "webpack vite rollup parcel esbuild",
    "tests": "jest vitest mocha pytest unittest cypress playwright selenium",
    "proxy": "nginx apache caddy traefik haproxy envoy",
    "monitor": "datadog grafana prometheus splunk sentry honeycomb",
    "scheduler": "kubernetes k8s nomad ecs swarm",
    "protocol": "rest graphql grpc soap",
    "tracker": "jira linear asana trello clickup basecamp todoist",
    "notes": "notion obsidian evernote onenote confluence roam",
    "chat": "slack teams discord whatsapp telegram signal zoom",
    "browser": "chrome firefox safari edge brave opera",
    "payments": "stripe paypal adyen braintree square",
    "streaming": "spotify deezer tidal netflix hulu",
    "model": "openai chatgpt claude anthropic gemini llama mistral",
    "phone": "iphone pixel galaxy samsung oneplus android xiaomi",
    "computer": "macbook mac thinkpad dell chromebook pc surface",
    "camera": "nikon canon fuji fujifilm sony leica olympus",
    "vehicle": "toyota honda ford tesla bmw audi volkswagen vw kia hyundai nissan mazda subaru volvo mercedes renault "
    "peugeot fiat skoda chevrolet chevy jeep lexus prius civic corolla",
    "company": "google microsoft amazon apple meta facebook ibm netflix uber airbnb",
}
PRODUCT_KINDS = {
    name: frozenset({"product", *(kind for kind, listed in PRODUCTS.items() if name in listed.split())})
    for names in PRODUCTS.values()
    for name in names.split()
}

_KINDS = {
    "job": "designer programmer barista recruiter marketer freelancer therapist physiotherapist intern founder ceo cto "
    "cfo lead director consultant researcher pilot chef architect accountant vet pm sre dev manager",
    "relative": "mum partner boyfriend girlfriend fiance fiancee gran grandad",
    "person": "mum boss mentor gp landlord flatmate vet",
    "building": "flat studio condo house home",
    "event": "flight class lesson call standup meetup workshop haircut booking reservation webinar demo session",
    "meat": "bacon burger ham sausage",
    "dairy": "egg",
    "sport": "yoga pilates running",
    "drink": "matcha espresso latte decaf",
}
EXTRA_KINDS = {
    word: frozenset(kind for kind, listed in _KINDS.items() if word in listed.split())
    for words in _KINDS.values()
    for word in words.split()
}
