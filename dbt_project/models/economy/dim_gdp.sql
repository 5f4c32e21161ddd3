select country_code, country_name, year, gdp_usd, revised_on
from {{ source('silver', 'world_gdp') }}
where not is_aggregate
order by country_code, year
